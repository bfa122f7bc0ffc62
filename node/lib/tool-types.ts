import type { Abortable } from "./types.js";

/** Takes its main inputs in order, or all its inputs by name. */
export interface Tool<Ordered extends unknown[], Main, More, Value> {
  (input: Main & More & Abortable & { json: true }): Promise<Value>;
  (...args: [...Ordered, options: More & Abortable & { json: true }]): Promise<Value>;
  (input: Main & More & Abortable & { json?: false }): Promise<string>;
  (...args: [...Ordered, options?: More & Abortable & { json?: false }]): Promise<string>;
}

interface Content {
  content: string;
  encoding?: "base64";
  truncated: boolean;
}

interface Walk {
  truncated: boolean;
  failures?: number;
  firstFailure?: string;
}

interface Entry {
  path: string;
  type: "file" | "directory" | "link" | "action" | "stream" | "other";
  size?: number;
  mode: string;
  modified: string;
  target?: string;
}

interface Change {
  path: string;
  done: "removed" | "made" | "moved" | "copied" | "absent" | "exists";
  skipped?: number;
}

interface Job {
  jobId: string;
  status: "RUNNING" | "COMPLETED" | "FAILED" | "ABORTED" | "TIMEOUT";
  output: string;
  truncated: boolean;
  exitCode: number | null;
}

type OnPath<More, Value> = Tool<[path: string], { path: string }, More, Value>;
type OnPair<More> = Tool<[from: string, to: string], { from: string; to: string }, More & { overwrite?: boolean }, Change>;
type OnJob<More> = Tool<[jobId: string], { jobId: string }, More, Job>;
type LsOptions = { recursive?: boolean; offset?: number };

export interface Tools {
  read: OnPath<{ startLine?: number; endLine?: number; offset?: number }, Content & { nextOffset?: number; timedOut?: boolean }>;
  write: Tool<
    [path: string, content: string],
    { path: string; content: string },
    { append?: boolean; base64?: boolean },
    Content & { path: string; bytes: number; action: boolean }
  >;
  edit: Tool<
    [path: string, old: string, replacement: string],
    { path: string; old: string; new: string },
    { regex?: boolean; expand?: boolean; all?: boolean },
    { path: string; replacements: number }
  >;
  ls: Tool<[path: string], { path?: string }, LsOptions, Walk & { entries: Entry[]; nextOffset?: number }> & (() => Promise<string>);
  stat: OnPath<unknown, Entry>;
  mkdir: OnPath<unknown, Change>;
  rm: OnPath<{ recursive?: boolean; force?: boolean }, Change>;
  mv: OnPair<unknown>;
  cp: OnPair<{ recursive?: boolean }>;
  search: Tool<
    [query: string],
    { query: string },
    { path?: string; regex?: boolean; ignoreCase?: boolean; glob?: string; limit?: number },
    Walk & { matches: { path: string; line: number; column: number; preview: string }[] }
  >;
  shell: Tool<[command: string], { command: string }, { timeout?: number; background?: boolean }, Job>;
  status: OnJob<unknown>;
  abort: OnJob<unknown>;
  wait: OnJob<{ timeout?: number }>;
}

export interface Toolkit extends Tools, AsyncDisposable {
  /** Describes the tools to a model. */
  tools(): Promise<{ name: string; description: string; inputSchema: Record<string, unknown> }[]>;
  /** Runs a tool as a model asks for it. `failed` is true for a job that failed. */
  call(name: string, input?: object | string, options?: Abortable): Promise<{ text: string; value: any; failed: boolean }>;
  /** Aborts the jobs. */
  close(): Promise<void>;
}
