/** An error answer of the container API. */
export class Refusal extends Error {
  status;
  code;

  constructor(status, code, description) {
    super(description);
    this.status = status;
    this.code = code;
  }

  get body() {
    const incidentID = '5f0c1d2e-0000-4000-8000-000000000000';
    return { incidentID, code: this.code, description: this.message, type: 'General' };
  }
}

export function notFound(code, what): never {
  throw new Refusal(404, code, `The specified ${what} could not be found.`);
}
