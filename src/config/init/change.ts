/** What `init` will do to one file. All changes are worked out before any is written. */
export interface FileChange {
  file: string;
  action: 'create' | 'update' | 'unchanged' | 'kept';
  /** Present when the file is to be written. */
  content?: string;
  mode?: number;
  note?: string;
}

export function changeTo(file: string, before: string | undefined, after: string): FileChange {
  if (after === before) return { file, action: 'unchanged' };
  return { file, action: before === undefined ? 'create' : 'update', content: after };
}

export const kept = (file: string, note: string): FileChange => ({ file, action: 'kept', note });
