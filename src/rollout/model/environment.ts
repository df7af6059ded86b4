export type Environment = Readonly<Record<string, string | undefined>>;

export interface Clock {
  now(): number;
  /** Resolves early, and does not reject, when `signal` aborts. */
  sleep(milliseconds: number, signal?: AbortSignal): Promise<void>;
}

export interface SourceLocation {
  readonly file: string;
  readonly line: number;
}

/** Takes any text: the implementation keeps secrets and workflow commands out. */
export interface Log {
  info(message: string): void;
  warn(message: string, location?: SourceLocation): void;
  error(message: string, location?: SourceLocation): void;
  /** Folds away what is logged meanwhile. */
  group<T>(title: string, work: () => Promise<T>): Promise<T>;
}

export interface Secrets {
  /** Hidden from this step's output, and from the rest of the job's log. */
  addCredential(value: string): void;
  /** Hidden from this step's output. */
  addSensitive(value: string): void;
}
