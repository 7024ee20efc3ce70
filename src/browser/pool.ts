export class BrowserPool implements AsyncDisposable {
  async [Symbol.asyncDispose](): Promise<void> {}
}
