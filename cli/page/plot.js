// The entities of a pool that has x and y, as points. A click opens the nearest.

const planes = ['xy', 'xz', 'yz'];

// The value's own x, y and z, or else those of its first member that has x and y.
function pointOf(value, depth = 0) {
  const [x, y, z] = ['x', 'y', 'z'].map((name) => memberOf(value, name) ?? memberOf(value, name.toUpperCase()));
  const numberOf = (one) => (one?.type === 'number' ? Number(one.text) : NaN);
  if (x && y) return {x: numberOf(x), y: numberOf(y), z: numberOf(z)};
  if (depth === 2 || value.type !== 'object') return undefined;
  return value.items.map((item) => pointOf(item, depth + 1)).find(Boolean);
}

// A keyed row may leave its fields out, so the first few rows of each pool are tried. The pool that seems to have
// the most points comes first.
function plottable(world) {
  if (world.plottable) return world.plottable;
  const tries = world.pools.map(() => 20);
  const hits = world.pools.map(() => 0);
  for (const entity of world.entities) {
    if (entity.pools.every((number) => tries[number] <= 0)) continue;
    world.componentsOf(entity).forEach(({source}, i) => {
      const number = entity.pools[i];
      if (tries[number]-- > 0 && /"x": /i.test(source) && pointOf(parseValue(source))) ++hits[number];
    });
  }
  return world.plottable = world.pools.map((pool, i) => ({pool, points: hits[i] * Math.max(1, pool.rows / 20)}))
    .filter(({points}) => points > 0).sort((a, b) => b.points - a.points).map(({pool}) => pool);
}

const endsOf = (points, axis) => points.reduce(
  ([low, high], point) => [Math.min(low, point[axis]), Math.max(high, point[axis])], [Infinity, -Infinity]);

// Games differ in which axis is up, so the plane leaves out the axis along which the points spread least.
function widestPlane(points) {
  const spread = (axis) => endsOf(points, axis).reduce((low, high) => high - low);
  const flattest = ['z', 'y', 'x'].reduce((least, axis) => (spread(axis) < spread(least) ? axis : least));
  return planes.find((plane) => !plane.includes(flattest));
}

class Plot {
  canvas = withAttributes(el('canvas'), {role: 'application', 'aria-label': 'A plot of the entities', tabindex: 0});
  caption = el('p.dim.mono', 'Point at an entity to see its name, and click to open it. The wheel zooms, and a drag moves. ' +
    'So do +, - and the arrow keys, and Enter opens the entity nearest the middle.');
  #points;
  #centre;
  #span;
  #zoom = 1;
  #plane;
  #open;
  #pressed;
  #dragged = false;

  // Each point's x and y are its coordinates in `plane`.
  constructor(points, plane, open) {
    this.#plane = plane;
    this.#open = open;
    this.#points = points;
    const ends = ['x', 'y'].map((axis) => endsOf(points, axis));
    this.extent = `${plane[0]} from ${ends[0].join(' to ')}, and ${plane[1]} from ${ends[1].join(' to ')}, upwards`;
    this.#centre = ends.map(([low, high]) => low / 2 + high / 2);
    this.#span = ends.map(([low, high]) => high - low || 1);
    this.canvas.addEventListener('click', (event) => {
      const point = !this.#dragged && this.#nearest(event);
      if (point) open(point.entity);
    });
    this.canvas.addEventListener('pointerdown', (event) => {
      this.#pressed = event;
      this.#dragged = false;
    });
    this.canvas.addEventListener('pointermove', (event) => this.#point(event));
    this.canvas.addEventListener('keydown', (event) => this.#key(event));
    this.canvas.addEventListener('wheel', (event) => {
      event.preventDefault();
      this.#zoomAt(event, event.deltaY < 0);
    }, {passive: false});
    new ResizeObserver(() => this.draw()).observe(this.canvas);
    // By then the canvas is in the page.
    queueMicrotask(() => this.draw());
  }

  draw() {
    const {canvas} = this;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    const pen = canvas.getContext('2d');
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.fillStyle = getComputedStyle(canvas).color;
    const size = this.#points.length / this.#zoom > 2000 ? 2 : 6;
    for (const [x, y] of this.#points.map(this.#projection())) pen.fillRect(x - size / 2, y - size / 2, size, size);
  }

  // Pixels for each unit. Both axes have the same.
  #scale() {
    const {clientWidth, clientHeight} = this.canvas;
    return this.#zoom * Math.min((clientWidth - 40) / this.#span[0], (clientHeight - 40) / this.#span[1]);
  }

  #projection() {
    const {clientWidth, clientHeight} = this.canvas;
    const scale = this.#scale();
    return ({x, y}) => [clientWidth / 2 + (x - this.#centre[0]) * scale, clientHeight / 2 - (y - this.#centre[1]) * scale];
  }

  #nearest({offsetX, offsetY}, reach = 12) {
    let [nearest, least] = [undefined, reach];
    this.#points.map(this.#projection()).forEach(([x, y], i) => {
      const distance = Math.hypot(x - offsetX, y - offsetY);
      if (distance < least) [nearest, least] = [this.#points[i], distance];
    });
    return nearest;
  }

  #describe(point) {
    this.canvas.style.cursor = point ? 'pointer' : '';
    if (!point) return;
    const {entity, x, y} = point;
    fill(this.caption, `#${idText(entity)} ${entity.name || guessedName(entity)} at ${this.#plane[0]}: ${x}, ${this.#plane[1]}: ${y}`);
  }

  // A hand that clicks moves a little, which is no drag.
  #point(event) {
    if (!(event.buttons & 1) || !this.#pressed) return this.#describe(this.#nearest(event));
    const [right, down] = [event.clientX - this.#pressed.clientX, event.clientY - this.#pressed.clientY];
    this.#dragged ||= Math.hypot(right, down) > 4;
    if (!this.#dragged) return;
    this.#pressed = event;
    this.#move(-right, down);
  }

  #key(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const middle = {offsetX: this.canvas.clientWidth / 2, offsetY: this.canvas.clientHeight / 2};
    const step = {ArrowLeft: [-40, 0], ArrowRight: [40, 0], ArrowUp: [0, 40], ArrowDown: [0, -40]}[event.key];
    if (step) this.#move(...step);
    else if (['+', '=', '-'].includes(event.key)) this.#zoomAt(middle, event.key !== '-');
    else if (event.key !== 'Enter') return;
    event.preventDefault();
    const point = this.#nearest(middle, Infinity);
    this.#describe(point);
    if (point && event.key === 'Enter') this.#open(point.entity);
  }

  // Moves the view by so many pixels, to the right and upwards.
  #move(...pixels) {
    this.#centre = this.#centre.map((at, i) => at + pixels[i] / this.#scale());
    this.draw();
  }

  // What is under the pointer stays there.
  #zoomAt({offsetX, offsetY}, closer) {
    const offset = [offsetX - this.canvas.clientWidth / 2, this.canvas.clientHeight / 2 - offsetY];
    const before = this.#scale();
    this.#zoom = Math.max(0.5, Math.min(1e6, this.#zoom * (closer ? 1.25 : 0.8)));
    this.#centre = this.#centre.map((at, i) => at + offset[i] / before - offset[i] / this.#scale());
    this.draw();
  }
}

function plotView(world, chosen, axes) {
  const pools = plottable(world);
  if (pools.length === 0) return el('p.dim', 'No pool of this world has fields named x and y.');
  const pool = pools.includes(world.pools[chosen]) ? world.pools[chosen] : pools[0];
  const rows = world.rowsOf(pool).map(({entity, source}) => ({entity, ...pointOf(parseValue(source))}))
    .filter(({x, y}) => Number.isFinite(x) && Number.isFinite(y));
  const choice = (isChosen, text, more) => (isChosen ? el('strong', text) : link(world.place('plot', more), text));
  const choices = el('div.line', pools.map((one) => choice(one === pool, one.key, {pool: world.pools.indexOf(one)})));
  if (rows.length === 0) return [choices, el('p.dim', 'No row on this page has a finite x and y.')];

  const hasDepth = rows.every(({z}) => Number.isFinite(z));
  const plane = hasDepth ? axes ?? widestPlane(rows) : 'xy';
  const planeChoices = hasDepth && el('div.line', planes.map((one) =>
    choice(one === plane, [...one].join(' and '), {pool: world.pools.indexOf(pool), axes: one})));
  const points = rows.map((row) => ({entity: row.entity, x: row[plane[0]], y: row[plane[1]]}));
  const open = (entity) => location.assign(fragmentOf(world.place('entities', {entity: entity.id})));
  const plot = new Plot(points, plane, open);
  const count = `${grouped(points.length)} of ${counted(pool.rows, 'row')}: ${plot.extent}.`;
  return [choices, planeChoices, el('p.dim', count), plot.canvas, plot.caption];
}
