// A schema as plain data, to be walked beside what a person typed.
import { Document, visit } from 'yaml';
import * as z from 'zod/mini';

export type Shape = z.core.JSONSchema.JSONSchema;
export type Key = PropertyKey;

/** A mistake, at its path of keys. */
export interface Fault {
  at: Key[];
  message: string;
  help: string[];
}

/** The JSON Schema of what may be typed. Ours are examples of input, which zod drops where there is a transform. */
export function shapeOf(schema: z.ZodMiniType): Shape {
  return z.toJSONSchema(schema, {
    io: 'input',
    override: ({ zodSchema, jsonSchema }) => Object.assign(jsonSchema, z.globalRegistry.get(zodSchema)),
  });
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function asShape(part: Shape | boolean | unknown[] | undefined): Shape {
  return typeof part === 'object' && !Array.isArray(part) ? part : {};
}

/** Of a key that takes a word or a section, the one asked for. Several sections are as one with all their keys. */
export function branch(shape: Shape, section: boolean): Shape {
  const options = shape.anyOf?.map(asShape).filter(({ type }) => (type === 'object') === section) ?? [];
  if (options.length < 2 || !section) return options[0] ?? shape;
  const keys = options.flatMap(({ properties = {} }) => Object.entries(properties));
  return { ...options[0], properties: Object.fromEntries(keys) };
}

export function child(shape: Shape, key: Key): Shape {
  if (typeof key !== 'string') return asShape(shape.items);
  const { properties = {}, additionalProperties } = branch(shape, true);
  return asShape(Object.hasOwn(properties, key) ? properties[key] : additionalProperties);
}

export function keysOf(shape: Shape): string[] {
  return Object.keys(branch(shape, true).properties ?? {});
}

export function wordsOf(shape: Shape): string[] {
  const { enum: words = [], const: word } = branch(shape, false);
  return (word === undefined ? words : [word]).map(String);
}

export function nameOf(at: Key[]): string {
  return at.filter((key) => typeof key === 'string').join('.');
}

/** A valid line for the innermost key on the path that has an example. */
export function exampleAt(root: Shape, at: Key[]): string[] {
  for (let depth = at.length; depth > 0; depth--) {
    const example = at.slice(0, depth).reduce(child, root).examples?.[0];
    if (example === undefined) continue;
    const line = new Document({ [String(at[depth - 1])]: example });
    visit(line, {
      Collection: (_key, node) => {
        node.flow = node !== line.contents;
      },
    });
    return [
      `Example: ${line
        .toString({ lineWidth: 0 })
        .trim()
        .replace(/\[ (.*?) \]/g, '[$1]')}`,
    ];
  }
  return [];
}
