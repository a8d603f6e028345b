/** An error reply from the server. Status 0 means that the server could not be reached. */
export class ApiError extends Error {
  constructor(status, reply) {
    const { error = `The server answered ${status}.`, code, ...details } = reply ?? {};
    super(error);
    Object.assign(this, { status, code, details });
  }
}

export const unreachable = (details) => new ApiError(0, { error: "The server cannot be reached. Check the connection and try again.", ...details });

/** Turn a failed `import()` into an ApiError. Browsers cache the failure, so retrying needs a reload. */
export const loadModule = (module) =>
  module.catch((error) => Promise.reject(error instanceof TypeError ? unreachable({ needsReload: true }) : error));

export function query(params = {}) {
  const given = Object.entries(params).filter(([, value]) => (value ?? "") !== "");
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

/** Send a request whose body is an object or a file, and return the reply's JSON with its ETag. */
export async function send(method, path, { params, body, headers } = {}) {
  const isJson = body && !(body instanceof Blob);
  let response, text;
  try {
    response = await fetch(path + query(params), {
      method,
      cache: "no-store",
      headers: isJson ? { "Content-Type": "application/json", ...headers } : headers,
      body: isJson ? JSON.stringify(body) : body,
    });
    text = await response.text();
  } catch {
    throw unreachable();
  }
  const data = response.headers.get("Content-Type")?.includes("json") ? JSON.parse(text) : {};
  if (response.ok) return { data, etag: response.headers.get("ETag") };
  // The session has ended. Drafts are stored as they are typed, so starting over loses nothing.
  if (response.status === 401 && path !== "/api/session") location.reload();
  throw new ApiError(response.status, data);
}

export const api = {
  get: async (path, params) => (await send("GET", path, { params })).data,
  post: async (path, body = {}, headers) => (await send("POST", path, { body, headers })).data,
  delete: async (path, options) => (await send("DELETE", path, options)).data,
};

/** The message of an ApiError. Any other error is a bug, and is rethrown. */
export function errorMessage(error) {
  if (error instanceof ApiError) return error.message;
  throw error;
}
