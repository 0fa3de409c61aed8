// Building elements. Text from a save only ever becomes text nodes, and never markup.

const byId = (id) => document.getElementById(id);

// `spec` is a tag and its classes, as in "span.chip.bad". Children may be nested lists; false and null are skipped.
function el(spec, ...children) {
  const [tag, ...classes] = spec.split('.');
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(' ');
  return fill(element, children);
}

function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (typeof child === 'string') element.append(...withEscapes(child));
    else if (child || child === 0) element.append(child);
  }
  return element;
}

// Characters that cannot be seen, or that reorder the text, are shown by their bytes, as `ecsnap inspect` does.
const unseen = /([\p{Cc}\p{Cf}\p{Zl}\p{Zp}]+)/gu;
const escapeOf = (run) =>
  Array.from(new TextEncoder().encode(run), (byte) => `\\x${byte.toString(16).padStart(2, '0')}`).join('');
const visible = (text) => text.replace(unseen, escapeOf);

function withEscapes(text) {
  const parts = text.split(unseen);
  if (parts.length > 1000) return [visible(text)];
  return parts.map((part, i) => (i % 2 ? el('span.escape', escapeOf(part)) : part)).filter(Boolean);
}

// Gives the focus to any element, when the control that had the focus has gone.
function focusOn(element, options) {
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus(options);
}

function withAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

// A place is what the URL's fragment holds: a view, a world, and an entity, a pool or a query.
function fragmentOf(place) {
  const given = Object.entries(place).filter(([, value]) => value !== undefined && value !== '');
  return '#' + new URLSearchParams(given);
}

const link = (place, ...children) => withAttributes(el('a', children), {href: fragmentOf(place)});
const chip = (text) => el('span.chip', text);
const grouped = new Intl.NumberFormat('en-US').format;
const counted = (count, one, many = one + 's') => `${grouped(count)} ${count === 1 ? one : many}`;

function byteSize(bytes) {
  const unit = Math.min(4, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  return unit === 0 ? `${bytes} B` : `${(bytes / 1000 ** unit).toFixed(1)} ${' kMGT'[unit]}B`;
}

// Appends `render(i)` for each i below `count`, a page at a time, so that no list is too long to show.
function paged(parent, count, render, page = 100) {
  let shown = 0;
  const more = el('button');
  const extend = () => {
    const batch = [];
    for (const end = Math.min(count, shown + page); shown < end; ++shown) batch.push(render(shown));
    more.before(...batch.flat());
    more.textContent = `Show more (${grouped(count - shown)} left)`;
    if (shown === count) more.remove();
    page = Math.min(page * 2, 5000);
    return batch.flat()[0];
  };
  more.addEventListener('click', () => focusOn(extend()));
  parent.append(more);
  extend();
  return parent;
}

const card = (heading, body) => el('section.card', el('h3.line', heading), body && el('div', body));
