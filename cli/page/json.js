// Parses the values of a save. JSON.parse would round 64-bit integers and reorder keys that look like numbers.

// Gives {type, text} for a scalar and {type, items} for a list or an object, whose items each have a `key`.
function parseValue(source) {
  let at = 0;
  const skipSeparators = () => {
    while (at < source.length && ' ,:'.includes(source[at])) ++at;
  };
  const string = () => {
    const start = at++;
    while (at < source.length && source[at] !== '"') at += source[at] === '\\' ? 2 : 1;
    return JSON.parse(source.slice(start, ++at));
  };
  const container = (type, closer) => {
    const items = [];
    for (++at; skipSeparators(), at < source.length && source[at] !== closer;) {
      const key = type === 'object' ? string() : undefined;
      items.push(Object.assign(value(), {key}));
    }
    ++at;
    return {type, items};
  };
  const value = () => {
    skipSeparators();
    if (source[at] === '"') return {type: 'string', text: string()};
    if (source[at] === '{') return container('object', '}');
    if (source[at] === '[') return container('list', ']');
    const start = at;
    while (at < source.length && !',]}'.includes(source[at])) ++at;
    const text = source.slice(start, at);
    return {type: text === 'null' ? 'null' : text === 'true' || text === 'false' ? 'bool' : 'number', text};
  };
  return value();
}

// The key of a wrapper such as {"$entity": 7}, if the value is one. A user's own leading "$" is doubled.
function wrapperOf(value) {
  const key = value.type === 'object' ? value.items[0]?.key : undefined;
  return ['$entity', '$shared', '$hex', '$omitted', '$decimal'].includes(key) ? key : undefined;
}

const userKey = (key) => (key.startsWith('$$') ? key.slice(1) : key);
const memberOf = (value, key) => (value.type === 'object' ? value.items.find((item) => item.key === key) : undefined);

// An entity's key as the page shows it: a number, a quoted string, or 16 bytes in hex. Undefined for anything else.
function keyText(value) {
  if (value.type === 'number') return value.text;
  if (value.type === 'string') return `"${value.text}"`;
  if (wrapperOf(value) === '$hex') return `bytes ${value.items[0].text}`;
  if (value.type !== 'list' || value.items.length !== 16) return undefined;
  return value.items.map((byte) => Number(byte.text).toString(16).padStart(2, '0')).join('');
}

// The key that a `Link` names, null for a null link, and undefined for any other value.
function keyOfLink(value) {
  const variant = value.items?.length === 1 ? memberOf(value, 'key') : undefined;
  const held = variant?.type === 'object' && variant.items.length === 1 ? variant.items[0] : undefined;
  if (held?.key === 'monostate') return null;
  return ['u64', 'i64', 'string', 'array'].includes(held?.key) ? keyText(held) : undefined;
}

function hasLinkTo(value, key) {
  return keyOfLink(value) === key || (value.items ?? []).some((item) => hasLinkTo(item, key));
}
