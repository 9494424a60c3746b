// Views describe elements with `h`, and the page is patched to match, which keeps the focus and
// a playing clip. A string only ever becomes text, never markup.

const SVG = "http://www.w3.org/2000/svg";
const drawnFrom = new WeakMap();

/** `name` is a tag and its classes, as in "p.note". A child may also be a finished element. */
export function h(name, props, ...children) {
  if (props?.constructor !== Object || props.tag) return h(name, {}, props, ...children);
  const [tag, ...classes] = name.split(".");
  const all = [...classes, props.class].filter(Boolean).join(" ");
  return { tag, props: { ...props, class: all || null }, children };
}

const identity = (view) => `${view.tag} ${view.props.key ?? ""}`;

function patch(parent, children) {
  const views = children.flat(Infinity).filter((view) => view || view === 0);
  const spare = Map.groupBy(parent.childNodes, (node) =>
    drawnFrom.has(node) ? identity(drawnFrom.get(node)) : node.nodeName,
  );
  const nodes = views.map((view) => {
    if (view instanceof Node) return view;
    if (view.tag) return update(spare.get(identity(view))?.shift() ?? create(view, parent), view);
    const text = spare.get("#text")?.shift() ?? new Text();
    if (text.data !== `${view}`) text.data = view;
    return text;
  });
  const kept = new Set(nodes);
  for (const node of [...parent.childNodes]) if (!kept.has(node)) node.remove();
  nodes.forEach((node, place) => {
    if (parent.childNodes[place] !== node) parent.insertBefore(node, parent.childNodes[place]);
  });
}

function create({ tag }, parent) {
  const isDrawing = tag === "svg" || parent.namespaceURI === SVG;
  return isDrawing ? document.createElementNS(SVG, tag) : document.createElement(tag);
}

function update(element, view) {
  const before = drawnFrom.get(element)?.props ?? {};
  drawnFrom.set(element, view);
  patch(element, view.children);
  for (const name of Object.keys({ ...before, ...view.props })) {
    const value = view.props[name];
    if (name === "key" || value === before[name]) continue;
    if (name.startsWith("on") || name === "value") element[name] = value;
    else if (name === "style") element.style.cssText = value ?? "";
    else if (value === false || value == null) element.removeAttribute(name);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return element;
}

let whole = () => [];
let isDue = false;

export function mount(view) {
  whole = view;
  redraw();
}

export function redraw() {
  if (isDue) return;
  isDue = true;
  queueMicrotask(() => {
    isDue = false;
    patch(document.getElementById("app"), [whole()]);
  });
}
