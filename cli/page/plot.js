// The entities of a pool that has x and y, as points. A click opens the nearest.

// The value's own x and y, or else those of its first member that has them.
function pointOf(value, depth = 0) {
  const [x, y] = ['x', 'y'].map((name) => memberOf(value, name) ?? memberOf(value, name.toUpperCase()));
  if (x && y) return [x, y].map((one) => (one.type === 'number' ? Number(one.text) : NaN));
  if (depth === 2 || value.type !== 'object') return undefined;
  return value.items.map((item) => pointOf(item, depth + 1)).find(Boolean);
}

// A keyed row may leave its fields out, so the first few rows of each pool are tried.
function plottable(world) {
  if (world.plottable) return world.plottable;
  const tries = world.pools.map(() => 20);
  const found = new Set();
  for (const entity of world.entities) {
    if (entity.pools.every((number) => tries[number] <= 0)) continue;
    world.componentsOf(entity).forEach(({pool, source}, i) => {
      if (tries[entity.pools[i]]-- > 0 && /"x": /i.test(source) && pointOf(parseValue(source))) found.add(pool);
    });
  }
  return world.plottable = world.pools.filter((pool) => found.has(pool));
}

class Plot {
  canvas = withAttributes(el('canvas'), {role: 'img', 'aria-label': 'The entities, by x and y'});
  caption = el('p.dim.mono', 'Point at an entity to see its name. The wheel zooms, and a click opens the entity.');
  #points;
  #centre;
  #span;
  #zoom = 1;

  constructor(points, open) {
    this.#points = points;
    const ends = ['x', 'y'].map((axis) => points.reduce(
      ([low, high], point) => [Math.min(low, point[axis]), Math.max(high, point[axis])], [Infinity, -Infinity]));
    this.extent = `x from ${ends[0].join(' to ')}, and y from ${ends[1].join(' to ')}, upwards`;
    this.#centre = ends.map(([low, high]) => low / 2 + high / 2);
    this.#span = ends.map(([low, high]) => high - low || 1);
    this.canvas.addEventListener('click', (event) => {
      const point = this.#nearest(event);
      if (point) open(point.entity);
    });
    this.canvas.addEventListener('mousemove', (event) => this.#describe(this.#nearest(event)));
    this.canvas.addEventListener('wheel', (event) => this.#wheel(event), {passive: false});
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

  #nearest({offsetX, offsetY}) {
    let [nearest, least] = [undefined, 12];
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
    fill(this.caption, `#${idText(entity)} ${entity.name || guessedName(entity)} at x: ${x}, y: ${y}`);
  }

  // What is under the pointer stays there.
  #wheel(event) {
    event.preventDefault();
    const offset = [event.offsetX - this.canvas.clientWidth / 2, this.canvas.clientHeight / 2 - event.offsetY];
    const before = this.#scale();
    this.#zoom = Math.max(0.5, Math.min(1e6, this.#zoom * (event.deltaY < 0 ? 1.25 : 0.8)));
    this.#centre = this.#centre.map((at, i) => at + offset[i] / before - offset[i] / this.#scale());
    this.draw();
  }
}

function plotView(world, chosen) {
  const pools = plottable(world);
  if (pools.length === 0) return el('p.dim', 'No pool of this world has fields named x and y.');
  const pool = pools.includes(world.pools[chosen]) ? world.pools[chosen] : pools[0];
  const points = world.rowsOf(pool).map(({entity, source}) => {
    const [x, y] = pointOf(parseValue(source)) ?? [];
    return {entity, x, y};
  }).filter(({x, y}) => Number.isFinite(x) && Number.isFinite(y));
  const choices = el('div.line', pools.map((one) =>
    (one === pool ? el('strong', one.key) : link(world.place('plot', {pool: world.pools.indexOf(one)}), one.key))));
  if (points.length === 0) return [choices, el('p.dim', 'No row on this page has a finite x and y.')];
  const plot = new Plot(points, (entity) => location.assign(fragmentOf(world.place('entities', {entity: entity.id}))));
  const count = `${grouped(points.length)} of ${counted(pool.rows, 'row')}: ${plot.extent}.`;
  return [choices, el('p.dim', count), plot.canvas, plot.caption];
}
