/** Whether a surface gives its results at once or as promises. */
export type Mode = "sync" | "async";
export type Out<M extends Mode, T> = M extends "async" ? Promise<T> : T;
export type Awaitable<T> = T | PromiseLike<T>;

/** Text, bytes, or else a value that is written as JSON. */
export type Data = string | ArrayBufferView | ArrayBufferLike | object | number | bigint | boolean | null;

export interface Abortable {
  /** Gives up the wait. An action that has started still runs to its end. */
  signal?: AbortSignal;
}

/** As much as a backend must know of a file. */
export interface Stat {
  type: "file" | "dir" | "link";
  size?: number;
  /** The permission bits. */
  mode?: number;
  mtime?: Date;
}

export interface Info extends Required<Stat> {
  name: string;
  atime: Date;
  ctime: Date;
  uid: number;
  gid: number;
  links: number;
  /** The kind of its mount, such as "api". */
  kind: string;
  /** Whether reading it gives the last write's result. */
  action: boolean;
}

export interface Attributes {
  mode?: number;
  uid?: number;
  gid?: number;
  atime?: Date;
  mtime?: Date;
}

export interface WriteOptions extends Abortable {
  append?: boolean;
  /** Fails with EEXIST if the file exists. */
  exclusive?: boolean;
  mode?: number;
}

export interface FsEvent {
  path: string;
  kind: "create" | "write" | "remove" | "overflow";
  isDir: boolean;
  /** The front end that made the change. */
  origin: string;
}

/** A filesystem. Paths start with "/". Each method may be asynchronous, and fails with an FsError. */
export interface FS {
  stat(path: string): Awaitable<Stat>;
  exists(path: string): Awaitable<boolean>;
  readFile(path: string): Awaitable<Uint8Array | string>;
  readLines(path: string): Iterable<string> | AsyncIterable<string>;
  /** Creates or replaces. */
  writeFile(path: string, data: Buffer, options?: { mode?: number }): Awaitable<unknown>;
  /** A bare name costs a stat. */
  readDirectory(path: string): Awaitable<Iterable<string | (Stat & { name: string })>>;
  makeDirectory(path: string, options?: { mode?: number }): Awaitable<unknown>;
  /** Removes a file, a link or an empty folder. */
  remove(path: string): Awaitable<unknown>;
  rename(from: string, to: string): Awaitable<unknown>;
  /** Fails for what is not a link. */
  readLink(path: string): Awaitable<string>;
  realPath(path: string): Awaitable<string>;
  symlink(target: string, path: string): Awaitable<unknown>;
}

/** An FS, of which only what it lacks fails. With lstat, readLink need not be tried on each name. */
export type Backend = Pick<FS, "stat" | "readFile" | "readDirectory"> & Partial<FS> & { lstat?: FS["stat"] };

export interface Context {
  action: string;
  intent: "read" | "list" | "write";
  /** The parameters as they were sent. */
  json: string;
  /** Aborts when nobody waits for the result any more. */
  signal: AbortSignal;
}

/** Gives the result. To fail, it throws an error, whose `code` chooses the errno. */
export type Action = (params: any, context: Context) => Awaitable<Data | void>;

/** One function for every action, or an object with a function for each. */
export type Provider = Action | Record<string, Action>;

/** What a configuration file holds. */
export type Config = Record<string, unknown>;

export interface MountConfig {
  path: string;
  kind: string;
  [key: string]: unknown;
}

/** A file's functions, or a folder's, and any other keys of its mount. */
export interface Provided {
  read?: Action;
  write?: Action;
  list?: Action;
  [key: string]: unknown;
}

export interface Additions {
  mounts?: MountConfig[];
  providers?: Record<string, Provider>;
  /** By the path to mount each at. One with no writeFile is read-only. */
  backends?: Record<string, Backend>;
}

export interface OpenOptions {
  providers?: Record<string, Provider>;
  /** Where the relative paths of a configuration object start. */
  dir?: string;
  readonly?: boolean;
  profile?: string;
  logLevel?: "debug" | "info" | "warn" | "error";
}

export interface ServeOptions {
  /** A folder to mount the tree on, through FUSE. */
  mountpoint?: string;
  allowOther?: boolean;
  /** Where to serve HTTP, as "127.0.0.1:8080". Port 0 takes a free one. */
  addr?: string;
  tlsCert?: string;
  tlsKey?: string;
  gzip?: boolean;
  allowedOrigins?: string[];
  corsOrigins?: string[];
  rateLimitRPS?: number;
  rateLimitBurst?: number;
  maxConnections?: number;
  maxRequestSize?: number;
}

/** The methods of T, without their first argument. */
export type Bound<T, Names extends keyof T> = {
  [Name in Names]: T[Name] extends (path: string, ...rest: infer Rest) => infer Result ? (...rest: Rest) => Result : never;
};
