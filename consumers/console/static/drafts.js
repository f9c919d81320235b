// A half-typed comment waits for its alert. It has a key, so that the server knows a retry from a second comment.

const stored = (episode) => JSON.parse(sessionStorage[`draft ${episode}`] ?? "null");

export const drafts = {
  of: (episode) => stored(episode) ?? { text: "", key: null },
  keep: (episode, text) => (sessionStorage[`draft ${episode}`] = JSON.stringify({ text, key: crypto.getRandomValues(new Uint32Array(3)).join("") })),
  forget: (episode) => sessionStorage.removeItem(`draft ${episode}`),
};
