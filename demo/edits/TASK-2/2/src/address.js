export function addressOf({ title }) {
  const unaccented = title.normalize('NFD').replace(/\p{M}/gu, '');
  const words = unaccented.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  return `/${words.join('-')}`;
}
