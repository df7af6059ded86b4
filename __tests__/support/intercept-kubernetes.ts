/** `intercept(request, serve)` answers in the server's place. With no reply, it cannot be reached. */
export function interceptKubernetes({ api }, intercept) {
  const handle = api.handle.bind(api);
  api.handle = (request) => intercept(request, () => handle(request));
}

export function rewriteReplies(kube, rewrite) {
  interceptKubernetes(kube, async (request, serve) => {
    const reply = await serve();
    return { ...reply, lines: [...reply.lines].map((line) => rewrite(line, request)) };
  });
}
