// Talking to the server. The secret is kept in localStorage, which belongs to this port alone:
// a cookie would be sent to every other server on this computer.

export function takeSecret() {
  const given = location.hash.match(/^#key=([\w-]+)(\/.*)?$/);
  if (!given) return;
  localStorage.setItem("secret", given[1]);
  history.replaceState(null, "", `/#${given[2] ?? "/"}`);
}

export async function api(method, path, body) {
  const headers = { Authorization: `Bearer ${localStorage.getItem("secret")}` };
  if (body && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const response = await fetch(`/api${path}`, { method, headers, body }).catch(() => {
    throw new Error("essaymark is not answering, so that may not have been saved. Start it again with: essaymark serve");
  });
  if (!response.ok) {
    const { detail, choices } = await response.json().catch(() => ({}));
    throw Object.assign(new Error(detail ?? "Something went wrong."), { status: response.status, choices });
  }
  return response.status === 204 ? null : response.json();
}

// Save the answer as a file, and return the notes that came with it.
export async function download(path, body) {
  const { name, base64, notes } = await api("POST", path, body);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))]));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  return notes;
}
