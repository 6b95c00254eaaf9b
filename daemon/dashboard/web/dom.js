// The only way that text reaches the page: as a text node, with its hidden characters spelt out.

const HIDDEN = /[\p{C}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;
const TONES = {
  pass: "good", fail: "bad", incomplete: "warn", critical: "bad", warning: "warn",
  "no report": "warn",
};

export function visible(text) {
  return String(text).replace(HIDDEN, (c) => `\\u{${c.codePointAt(0).toString(16)}}`);
}

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat()) {
    if (child || child === 0) node.append(child instanceof Node ? child : visible(child));
  }
  return node;
}

export function badge(word) {
  const tone = Object.hasOwn(TONES, word) ? TONES[word] : "plain";
  return element("span", { className: `badge ${tone}` }, word);
}
