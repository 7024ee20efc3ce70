export interface AppWindow {
  id: number;
  title: string;
  width: number;
  height: number;
}

/** A display on which windows can be seen, and not touched. */
export interface NativeDisplay extends AsyncDisposable {
  /** What leads an app to it. */
  env: Record<string, string | undefined>;
  /** The visible windows of these processes. */
  windowsOf(pids: number[]): Promise<AppWindow[]>;
  /** A PNG. */
  picture(window: AppWindow): Promise<Buffer>;
}
