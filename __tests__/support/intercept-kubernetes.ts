/** `intercept(request, serve)` answers in the server's place. With no reply, it cannot be reached. */
export function interceptKubernetes({ api }, intercept) {
  const handle = api.handle.bind(api);
  api.handle = (request) => intercept(request, () => handle(request));
}
