/** A Slack incoming webhook: https://docs.slack.dev/messaging/sending-messages-using-incoming-webhooks */
export class Webhook {
  path = '/services/T0000/B0000/webhook-secret';
  /** The bodies that it has accepted. */
  notices = [];

  get events() {
    return this.notices.map(({ event }) => event);
  }

  async fetch(request) {
    if (new URL(request.url).pathname !== this.path)
      return new Response('no_service', { status: 404 });
    const body = await request.json().catch(() => undefined);
    if (!body) return new Response('invalid_payload', { status: 400 });
    if (!body.text) return new Response('no_text', { status: 400 });
    this.notices.push(body);
    return new Response('ok');
  }
}
