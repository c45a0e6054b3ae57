/** Something that holds work up, for as long as it lasts. */
export interface Hold {
  /** The same from its beginning to its end, whatever figures its text has. */
  key: string;
  text: string;
  /** What to type. */
  action: string;
  task?: string | null;
  kind?: 'pause';
  /** The keys of all its stages, mildest first. Slack hears when it gets graver, and not when it eases. */
  stages?: string[];
  /** It is no news: `status` shows it, and Slack is not told that it began. */
  quiet?: boolean;
  /** It holds nothing up just now, but is not known to be over. It is shown nowhere, and does not end. */
  dormant?: boolean;
}
