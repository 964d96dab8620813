// Building the page. Text is only ever added as text, so nothing in an essay or a name can become markup.

export function el(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return node;
}

export function plural(count, one, many = `${one}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}

export function showProblem(message) {
  const box = document.getElementById("problem");
  box.hidden = !message;
  fill(box, el("span", message), el("button.quiet", { onclick: () => showProblem("") }, "Dismiss"));
}

// Run something slow from a control: it is disabled meanwhile, and a failure is shown.
export async function busy(control, work) {
  showProblem("");
  control.disabled = true;
  control.setAttribute("aria-busy", "true");
  try {
    await work();
  } catch (error) {
    showProblem(error.message);
  } finally {
    control.disabled = false;
    control.removeAttribute("aria-busy");
  }
}

export function likely(essay) {
  return essay.low === essay.high ? "" : `likely ${essay.low} to ${essay.high}`;
}
