export const checkedNote = (id: string): string => `checked/${id}`;

/** What its author has been told that a submission would leave behind. */
export const toldNote = (id: string): string => `told/${id}`;

/** When CI was first asked about the task's commit. */
export const pushedNote = (id: string): string => `pushed/${id}`;

/** Holds the commit whose merge has begun, so that the pass after a crash knows it for a merge. */
export const landingNote = (id: string): string => `landing/${id}`;

/** The pull request's heads that crewtab pushed or took in, oldest first. */
export const headsNote = (id: string): string => `heads/${id}`;

/** The commit that was worded and signed for the task's pull request. */
export const offeredNote = (id: string): string => `offered/${id}`;

/** What the agent said last, in the task's latest session, if that ended without a report. */
export const lastWordsNote = (id: string): string => `last-words/${id}`;
