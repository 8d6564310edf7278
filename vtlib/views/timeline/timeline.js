// The live timeline. Python decides what there is to draw, and sends every word; this draws it and listens.
// Text reaches the page only as text nodes, so a name in a learner's kernel can never become markup.

const RIGHT_PX = 38, TOP_PX = 14, AXIS_PX = 30;
const BAR = 0.6; // of a row's height; arrows cross the rest
const LEAST_US = 0.002;
const PATIENCE_MS = 3000;

function element(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function shape(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function filled(node, { style = {}, ...attributes }, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  Object.assign(node.style, style);
  node.append(...children);
  return node;
}

const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const percent = (share) => `${100 * share}%`;
const ruler = document.createElement("canvas").getContext("2d"); // `show` gives it the page's font
const textPx = (text) => ruler.measureText(text).width;
const sameBar = (a, b) => Boolean(a?.key && b?.key) && a.row === b.row && String(a.key) === String(b.key);

/** Questions to Python. One of each kind is under way at a time, and only the latest waits its turn. */
class Questions {
  constructor(model, onSilence) {
    Object.assign(this, { model, onSilence, open: new Map(), waiting: new Map() });
    this.hear = ({ id, answer, asleep }) => {
      const [question, asked] = [...this.open].find(([, it]) => it.id === id) ?? [];
      if (!asked) return;
      clearTimeout(asked.timer);
      this.open.delete(question);
      onSilence(asleep);
      const next = this.waiting.get(question);
      this.waiting.delete(question);
      if (next) this.ask(question, ...next);
      if (answer && asked.edition === this.edition) asked.then(answer);
    };
    model.on("msg:custom", this.hear);
  }

  get edition() {
    return this.model.get("shown").edition;
  }

  ask(question, given, then = () => {}, edition = this.edition) {
    if (this.open.has(question)) return void this.waiting.set(question, [given, then, edition]);
    const id = Math.random().toString(36);
    this.open.set(question, { id, then, edition, timer: setTimeout(() => this.onSilence(true), PATIENCE_MS) });
    this.model.send({ id, question, given, edition });
  }
}

class Timeline {
  constructor(model, el) {
    this.model = model;
    this.questions = new Questions(model, (silent) => (this.silence.hidden = !silent));
    this.toolbar = element("div", { class: "vt-toolbar" });
    this.silence = element("div", { class: "vt-silence", role: "alert", hidden: "" });
    this.plot = shape("svg", { class: "vt-plot", tabindex: 0, role: "application" });
    this.details = element("div", { class: "vt-details", "aria-live": "polite" });
    this.source = element("div", { class: "vt-source", tabindex: 0, role: "listbox" });
    this.memory = element("div", { class: "vt-memory" });
    this.left = element("div", { class: "vt-left" }, this.plot, this.details);
    const body = element("div", { class: "vt-body" }, this.left, element("div", { class: "vt-right" }, this.source));
    // JupyterLab would take the arrow keys for itself.
    const attributes = { class: "vt-timeline", "data-lm-suppress-shortcuts": "true" };
    this.root = element("div", attributes, this.toolbar, this.silence, body, this.memory);
    el.append(this.root);
    this.listen();
    this.load();
  }

  /** Start from what Python last laid out. */
  load() {
    const shown = (this.shown = this.model.get("shown"));
    [this.from, this.to] = shown.window;
    Object.assign(this, { frame: shown.frame, cursor: shown.cursor, finding: shown.finding });
    ruler.font = `11px ${getComputedStyle(document.body).getPropertyValue("--jp-ui-font-family") || "sans-serif"}`;
    this.leftPx = clamp(Math.max(...shown.rows.map((row) => textPx(row.name))) + 12, 84, 140);
    this.pointed = this.chosen = this.line = this.told = null;
    this.root.dataset.edition = shown.edition;
    this.silence.textContent = shown.words.asleep;
    this.plot.setAttribute("aria-label", `${shown.words.plot}. ${shown.words.hint}`);
    this.source.setAttribute("aria-label", shown.words.source);
    this.drawToolbar();
    this.drawSource();
    this.drawMemory(shown.memory);
    this.drawPlot();
    this.tell();
  }

  // ---- Places

  get plotPx() {
    return Math.max(100, this.widthPx - this.leftPx - RIGHT_PX);
  }

  x(us) {
    return this.leftPx + ((us - this.from) / (this.to - this.from)) * this.plotPx;
  }

  y(row) {
    const { y, core } = this.shown.rows[row];
    return TOP_PX + (y + 0.5) * this.rowPx + this.headings[core];
  }

  halfPx(row) {
    const { height } = this.shown.rows[row];
    return (height * this.rowPx * (height < 1 || this.rowPx < 22 ? 0.86 : BAR)) / 2;
  }

  /** The time and the row under the pointer, and the bar there. A sliver counts as a few pixels wide. */
  under(event) {
    const { left, top } = this.plot.getBoundingClientRect();
    const [x, y] = [event.clientX - left, event.clientY - top];
    const us = this.from + clamp((x - this.leftPx) / this.plotPx, 0, 1) * (this.to - this.from);
    const away = this.shown.rows.map((_, row) => Math.abs(this.y(row) - y));
    const row = away.indexOf(Math.min(...away));
    const gap = (box) => Math.max(this.x(box.start) - x, x - this.x(box.end));
    const inside = x >= this.leftPx && away[row] <= this.halfPx(row) + 2;
    const near = inside ? this.boxesIn(row).filter((box) => gap(box) < 3) : [];
    return { us, row, box: near.sort((a, b) => gap(a) - gap(b))[0] ?? null };
  }

  boxesIn(row) {
    return this.frame.boxes.filter((box) => box.row === row && (box.key || box.share !== null));
  }

  // ---- Drawing

  drawToolbar() {
    const { words, title, choices, findings } = this.shown;
    const focused = [...this.toolbar.children].indexOf(document.activeElement);
    const button = (act, attributes, ...label) => {
      const node = element("button", { type: "button", ...attributes }, ...label);
      node.onclick = act;
      return node;
    };
    const named = (words) => ({ title: words, "aria-label": words });
    const menu = element("select", named(words.cores), ...choices.map((it) => element("option", {}, it.label)));
    menu.disabled = choices.length < 2;
    menu.onchange = () => this.questions.ask("cores", { cores: choices[menu.selectedIndex].cores, ...this.window });
    const chips = findings.map(({ kind, colour }, index) =>
      button(
        () => this.chooseFinding(index + 1),
        { class: "vt-finding", "aria-pressed": this.finding === index + 1 },
        element("b", { style: { background: colour } }, String(index + 1)),
        kind,
      ),
    );
    this.toolbar.replaceChildren(
      element("b", { class: "vt-title" }, title),
      menu,
      button(() => this.zoom(0.5), named(words.zoomIn), "+"),
      button(() => this.zoom(2), named(words.zoomOut), "−"),
      button(() => this.showWhole(), {}, words.whole),
      ...chips,
    );
    this.toolbar.children[focused]?.focus({ preventScroll: true });
  }

  /** An explorer's source seldom changes, and laying it out again would be half the cost of a move. */
  drawSource() {
    const { lines } = this.shown;
    const listing = JSON.stringify(lines.map((line) => [line.heading, line.number, line.text]));
    if (listing !== this.listing) {
      this.lineNodes = lines.map(({ heading, number, text }) => {
        if (heading) return element("div", { class: "vt-heading" }, heading);
        const code = text.trimStart();
        const indent = { paddingLeft: `${(text.length - code.length) / 3}ch` }; // the pane is narrow
        const attributes = { class: "vt-line", role: "option", "data-line": number };
        return element("div", attributes, element("i", {}, String(number)), element("code", { style: indent }, code));
      });
      this.source.replaceChildren(...this.lineNodes);
      Object.assign(this, { listing, unscrolled: true });
    }
    this.lineNodes.forEach((node, index) => {
      node.classList.toggle("vt-used", Boolean(lines[index].used));
      node.onclick = lines[index].used ? () => this.chooseLine(this.line === index ? null : index) : null;
    });
  }

  drawMemory({ title, strips }) {
    const across = ({ left, right }) => ({ left: percent(left), width: percent(right - left) });
    const strip = ({ memory, boxes, marks }) => {
      const depth = Math.max(...boxes.map((box) => box.level)) + 1;
      const buffers = boxes.map(({ name, start, stop, holds, doing, fill, ink, level, ...place }) => {
        const style = { ...across(place), top: `${level * 30}px`, background: fill, color: ink };
        const state = [holds, doing].filter(Boolean).join(" · ");
        const head = element("div", {}, element("b", {}, name), ` ${start}`);
        const attributes = { class: "vt-buffer", style, title: `${name} ${start}-${stop - 1}\n${state}` };
        return element("div", attributes, head, element("div", {}, state));
      });
      const marked = marks.map((it) => element("div", { class: "vt-bytes", style: across(it) }, element("span", {}, it.text)));
      const style = { height: `${depth * 30}px`, marginBottom: marks.length ? "15px" : "0" };
      return element("div", { class: "vt-strip" }, element("b", {}, memory), element("div", { style }, ...buffers, ...marked));
    };
    this.memory.replaceChildren(element("div", { class: "vt-quiet" }, strips.length ? title : ""), ...strips.map(strip));
  }

  drawPlot() {
    const { rows, cores, height, words } = this.shown;
    this.widthPx = this.left.clientWidth || 500;
    this.rowPx = clamp(150 / height, Math.min(21, 236 / height), 32);
    let headingPx = 0; // each run of several has its name above its rows
    this.headings = cores.map(({ run }, at) => (headingPx += run && run !== cores[at - 1]?.run ? 8 : 0));
    const bottom = TOP_PX + height * this.rowPx + headingPx;
    const right = this.leftPx + this.plotPx;
    const visible = this.frame.boxes.filter((box) => box.end >= this.from && box.start <= this.to);
    const window = { x: this.leftPx, width: this.plotPx, height: bottom, viewBox: `${this.leftPx} 0 ${this.plotPx} ${bottom}` };
    this.cursorLine = shape("line", { class: "vt-cursor", y1: TOP_PX, y2: bottom });
    this.outline = shape("rect", { class: "vt-outline" });
    this.plot.setAttribute("height", bottom + AXIS_PX);
    this.plot.replaceChildren(
      ...this.axis(bottom),
      shape("text", { class: "vt-quiet", x: right + RIGHT_PX - 4, y: 10, "text-anchor": "end" }, words.busy),
      ...rows.flatMap((_, row) => this.rowLabels(row)),
      shape("svg", window, ...visible.flatMap((box) => this.bar(box)), this.arrows(), ...this.marks(), this.outline, this.cursorLine),
    );
    Object.assign(this.root.dataset, { from: this.from, to: this.to });
    this.drawCursor();
    if (this.unscrolled && this.source.clientHeight) {
      this.unscrolled = false;
      const first = this.shown.findings[(this.finding || 1) - 1]?.lines ?? visible[0]?.lines;
      const own = first?.at(-1); // the kernel's line, and not its helper's
      this.source.scrollTop = (this.lineNodes[own]?.offsetTop ?? 0) - 60;
    }
  }

  axis(bottom) {
    const rough = ((this.to - this.from) * Math.max(64, textPx(this.to.toFixed(3)) + 16)) / this.plotPx;
    const unit = 10 ** Math.floor(Math.log10(rough));
    const step = unit * [1, 2, 5, 10].find((times) => times * unit >= rough);
    const centred = (x, y, text) => shape("text", { class: "vt-quiet", x, y, "text-anchor": "middle" }, text);
    const parts = [centred(this.leftPx + this.plotPx / 2, bottom + 26, this.shown.words.time)];
    for (let count = Math.ceil(this.from / step); count * step <= this.to; count++) {
      const x = this.x(count * step);
      parts.push(shape("line", { class: "vt-grid", x1: x, x2: x, y1: TOP_PX, y2: bottom + 3 }));
      parts.push(centred(x, bottom + 13, String(Number((count * step).toPrecision(12)))));
    }
    return parts;
  }

  rowLabels(index) {
    const { rows, cores } = this.shown;
    const { name, busy, core } = rows[index];
    const y = this.y(index) + 4;
    const label = (x, text) => shape("text", { x, y, "text-anchor": "end" }, text);
    const first = rows[index - 1]?.core !== core;
    const { run } = cores[core];
    const top = this.y(index) - this.rowPx / 2 - 2;
    const heading = first && run && run !== cores[core - 1]?.run ? [shape("text", { class: "vt-run", x: 0, y: top }, run)] : [];
    if (this.rowPx < 11) {
      const every = Math.ceil((13 * cores.length) / (this.rowPx * this.shown.height));
      return first && core % every === 0 ? [...heading, label(this.leftPx - 6, cores[core].label)] : heading;
    }
    const share = busy === null ? [] : [label(this.leftPx + this.plotPx + RIGHT_PX - 4, `${Math.round(100 * busy)}%`)];
    return [...heading, label(this.leftPx - 6, name), ...share];
  }

  /** A stretch of time in a row. It is cut to a little more than the window, since pixels can overflow. */
  rectangle(row, start, end, leastPx) {
    const [x, right] = [start, end].map((us) => clamp(this.x(us), this.leftPx - 4, this.leftPx + this.plotPx + 4));
    const half = this.halfPx(row);
    return { x, y: this.y(row) - half, width: Math.max(leastPx, right - x), height: 2 * half };
  }

  bar(box) {
    const place = this.rectangle(box.row, box.start, box.end, 1);
    if (box.share !== null) {
      place.y += place.height * (1 - box.share);
      place.height *= box.share;
    } else if (place.width > 5) place.width -= 1;
    const light = this.line === null ? "" : box.lines.includes(this.line) ? "vt-lit" : "vt-dim";
    const kind = box.key ? "vt-bar" : "vt-slice";
    const parts = [shape("rect", { class: `${kind} ${light}`, ...place, fill: box.fill, "data-name": box.names[0] ?? "" })];
    if (place.height < 10 || place.width < 8) return parts;
    const [x, y] = [place.x + place.width / 2, place.y + place.height / 2];
    const look = { class: `vt-name ${light}`, x, y, style: { fill: box.ink } };
    const flat = box.names.find((name) => textPx(name) <= place.width - 1);
    const upright = box.names.find((name) => isNaN(name) && textPx(name) <= place.height + 1);
    if (flat) parts.push(shape("text", look, flat));
    else if (upright) parts.push(shape("text", { ...look, transform: `rotate(-90 ${x} ${y})` }, upright));
    return parts;
  }

  arrows() {
    const seen = this.frame.arrows.filter(([from, , to]) => to >= this.from && from <= this.to);
    const strokes = seen.map(([from, fromRow, to, toRow]) => {
      const way = Math.sign(toRow - fromRow);
      const [x1, y1] = [this.x(from), this.y(fromRow) + way * this.halfPx(fromRow)];
      const [x2, y2] = [this.x(to), this.y(toRow) - way * this.halfPx(toRow)];
      const angle = Math.atan2(y1 - y2, x1 - x2);
      const barb = (turn) => `${x2 + 5 * Math.cos(angle + turn)} ${y2 + 5 * Math.sin(angle + turn)}`;
      return `M${x1} ${y1}L${x2} ${y2}M${barb(0.5)}L${x2} ${y2}L${barb(-0.5)}`;
    });
    const roomy = seen.length <= this.shown.mostArrows && this.rowPx >= 15;
    return shape("path", { class: "vt-arrows", d: roomy ? strokes.join("") : "" });
  }

  marks() {
    const badges = [];
    return this.shown.marks.flatMap(({ row, start_us, end_us, shape: kind, number, colour, words }) => {
      const end = kind === "stall" ? Infinity : end_us;
      if (end < this.from || start_us > this.to) return [];
      const place = this.rectangle(row, start_us, end, 3);
      const state = !this.finding ? "" : number === this.finding ? "vt-chosen" : "vt-dim";
      const parts = [];
      if (kind === "stop") {
        const last = this.shown.rows.findLastIndex((it) => it.core === this.shown.rows[row].core);
        const ends = { y1: place.y, y2: this.y(last) + this.halfPx(last) };
        parts.push(shape("line", { class: "vt-stop", x1: place.x, x2: place.x, ...ends }));
      } else if (kind !== "badge" || number === this.finding)
        parts.push(shape("rect", { class: `vt-mark vt-${kind} ${state}`, ...place }));
      if (this.rowPx < 11) return parts;
      const left = Math.max(place.x, this.leftPx);
      if (words) parts.push(shape("text", { x: left + 16, y: this.y(row) + 4 }, words));
      if (!number) return parts;
      let x = left;
      while (badges.some((other) => other.row === row && Math.abs(other.x - x) < 12)) x += 13;
      badges.push({ row, x });
      const square = shape("rect", { x, y: place.y - 9, width: 12, height: 12, rx: 2, fill: colour });
      const digit = shape("text", { class: "vt-name", x: x + 6, y: place.y - 3, style: { fill: "#fff" } }, String(number));
      return [...parts, shape("g", { class: `vt-badge ${state}`, "data-finding": number }, square, digit)];
    });
  }

  drawCursor() {
    const [x, box] = [this.x(this.cursor.us), this.pointed ?? this.chosen];
    filled(this.cursorLine, { x1: x, x2: x }, []);
    filled(this.outline, box ? this.rectangle(box.row, box.start, box.end, 3) : { width: 0 }, []);
  }

  /** The details and the lit lines: of the bar pointed at, or else of whatever was chosen. */
  tell() {
    const { words, findings } = this.shown;
    const [box, finding] = [this.pointed ?? this.chosen, findings[this.finding - 1]];
    const told = sameBar(box, this.told?.box) ? this.told : null;
    if (box?.key && !told) {
      this.questions.ask("story", { row: box.row, key: box.key }, (answer) => {
        this.told = { box, ...answer };
        if (sameBar(box, this.pointed ?? this.chosen)) this.tell();
      });
    }
    const [head, ...rest] = told?.story ?? (box ? [box.names[0] ?? words.crowded] : finding ? [finding.kind, finding.text] : []);
    const lines = head ? [element("code", {}, head), ...rest] : [element("span", { class: "vt-quiet" }, words.hint)];
    this.details.replaceChildren(...lines.map((line) => element("div", {}, line)));
    const lit = box?.lines ?? (this.line === null ? (finding?.lines ?? []) : [this.line]);
    this.lineNodes.forEach((node, index) => {
      node.classList.toggle("vt-lit", lit.includes(index));
      node.classList.toggle("vt-waits", Boolean(told?.waits.includes(index)));
      node.setAttribute("aria-selected", index === this.line);
    });
    const [node, pane] = [this.lineNodes[lit[0]], this.source];
    if (node && (node.offsetTop < pane.scrollTop || node.offsetTop + 16 > pane.scrollTop + pane.clientHeight))
      pane.scrollTop = node.offsetTop - pane.clientHeight / 2;
    this.drawCursor();
  }

  // ---- What the reader does

  get window() {
    return { from_us: this.from, to_us: this.to };
  }

  /** The run, with a margin for a wait that never ends; and whatever Python chose to show. */
  get limits() {
    const { extent: [start, end], window: [from, to], marks } = this.shown;
    const halted = marks.some((mark) => mark.shape === "stall" || mark.shape === "stop");
    return [Math.min(start, from), Math.max(end + Math.min(end - start, to - from) * (halted ? 0.5 : 0.01), to)];
  }

  moveTo(from, width) {
    const [least, most] = this.limits;
    width = clamp(width, LEAST_US, most - least);
    this.from = clamp(from, least, most - width);
    this.to = this.from + width;
    this.redraw();
    const { frame } = this;
    if (Math.abs(this.from - frame.from) + Math.abs(this.to - frame.to) > 0.3 * Math.min(width, frame.to - frame.from))
      this.questions.ask("frame", this.window, (answer) => ((this.frame = answer), this.redraw()));
  }

  redraw() {
    this.due ??= requestAnimationFrame(() => ((this.due = null), this.drawPlot()));
  }

  zoom(factor, about = this.cursor.us) {
    if (about < this.from || about > this.to) about = (this.from + this.to) / 2;
    const width = Math.max(LEAST_US, (this.to - this.from) * factor);
    this.moveTo(about - ((about - this.from) / (this.to - this.from)) * width, width);
  }

  pan(screens) {
    this.moveTo(this.from + screens * (this.to - this.from), this.to - this.from);
  }

  showWhole() {
    this.moveTo(this.limits[0], this.limits[1] - this.limits[0]);
  }

  bringIntoView(us) {
    if (us < this.from || us > this.to) this.moveTo(us - (this.to - this.from) / 2, this.to - this.from);
  }

  moveCursor(us, row) {
    this.cursor = { us, row };
    this.drawCursor();
    this.questions.ask("memory", { row, at_us: us, finding: this.finding }, (answer) => this.drawMemory(answer));
  }

  chooseFinding(number) {
    if (number !== this.finding) return this.questions.ask("finding", { number, ...this.window });
    this.forget();
  }

  chooseLine(line) {
    Object.assign(this, { line, chosen: null, pointed: null });
    const lit = (box) => box.lines.includes(line) && box.end >= this.from && box.start <= this.to;
    if (line !== null && !this.frame.boxes.some(lit)) {
      this.questions.ask("line", { line, near_us: (this.from + this.to) / 2 }, ({ us }) => {
        if (us !== null) this.bringIntoView(us), this.moveCursor(us, this.cursor.row);
      });
    }
    this.redraw();
    this.tell();
  }

  forget() {
    this.finding = 0;
    this.drawToolbar();
    this.chooseLine(null);
    this.moveCursor(this.cursor.us, this.cursor.row);
  }

  /** To the next bar along the row, or to the nearest in the next row that has any. */
  step(along, down) {
    const middle = (box) => (box.start + box.end) / 2;
    const here = [this.chosen, this.pointed].find((box) => box && box.end >= this.from && box.start <= this.to);
    const us = here ? middle(here) : clamp(this.cursor.us, this.from, this.to);
    let { row } = here ?? this.cursor;
    do row += down;
    while (down && row in this.shown.rows && !this.boxesIn(row).length);
    const ahead = this.boxesIn(row).filter((box) => down || (middle(box) - us) * along > 0);
    const [box] = ahead.sort((a, b) => Math.abs(middle(a) - us) - Math.abs(middle(b) - us));
    if (!box) return this.pan(along / 2);
    Object.assign(this, { chosen: box, pointed: null });
    this.bringIntoView(middle(box));
    this.moveCursor(middle(box), row);
    this.tell();
  }

  stepLine(by) {
    const used = this.shown.lines.flatMap((line, index) => (line.used ? [index] : []));
    this.chooseLine(used[clamp(used.indexOf(this.line) + by, 0, used.length - 1)] ?? null);
  }

  onKeys(node, keys) {
    node.addEventListener("keydown", (event) => {
      const act = keys[event.key];
      if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      event.stopPropagation();
      act(event);
    });
  }

  listen() {
    const { plot } = this;
    const sideways = (way) => (event) => (event.shiftKey ? this.pan(way / 4) : this.step(way, 0));
    this.onKeys(plot, {
      ArrowLeft: sideways(-1),
      ArrowRight: sideways(1),
      ArrowUp: () => this.step(0, -1),
      ArrowDown: () => this.step(0, 1),
      "+": () => this.zoom(0.5),
      "=": () => this.zoom(0.5),
      "-": () => this.zoom(2),
      0: () => this.showWhole(),
      Home: () => this.pan(-Infinity),
      End: () => this.pan(Infinity),
      Escape: () => this.forget(),
    });
    this.onKeys(this.source, {
      ArrowUp: () => this.stepLine(-1),
      ArrowDown: () => this.stepLine(1),
      Escape: () => this.forget(),
    });
    this.root.addEventListener("mousedown", (event) => event.stopPropagation()); // or the cell takes the focus
    plot.onpointerdown = (event) => {
      if (event.button) return;
      this.drag = { x: event.clientX, from: this.from, moved: false, badge: event.target.closest(".vt-badge") };
      plot.setPointerCapture(event.pointerId);
      plot.focus({ preventScroll: true });
    };
    plot.onpointermove = (event) => {
      const [drag, width] = [this.drag, this.to - this.from];
      if (drag && (drag.moved ||= Math.abs(event.clientX - drag.x) > 3))
        return this.moveTo(drag.from - ((event.clientX - drag.x) / this.plotPx) * width, width);
      const { us, row, box } = this.under(event);
      this.moveCursor(us, row);
      if (box !== this.pointed) (this.pointed = box), this.tell();
    };
    plot.onpointerup = (event) => {
      const drag = this.drag;
      this.drag = null;
      if (!drag || drag.moved) return;
      if (drag.badge) return this.chooseFinding(Number(drag.badge.dataset.finding));
      const { us, row, box } = this.under(event);
      this.chosen = box;
      this.moveCursor(us, row);
      this.tell();
    };
    plot.onpointercancel = () => (this.drag = null);
    plot.onpointerleave = () => ((this.pointed = null), this.tell());
    plot.ondblclick = (event) => (event.stopPropagation(), this.zoom(0.5, this.under(event).us));
    // Until the plot is clicked, the wheel scrolls the lesson.
    const onWheel = (event) => {
      if (!event.ctrlKey && !event.metaKey && document.activeElement !== plot) return;
      event.preventDefault();
      const [across, down] = [event.deltaX, event.deltaY].map((delta) => delta * (event.deltaMode ? 30 : 1));
      if (event.shiftKey || Math.abs(across) > Math.abs(down)) this.pan((across || down) / this.plotPx);
      else this.zoom(2 ** clamp(down / 200, -1, 1), this.under(event).us);
    };
    plot.addEventListener("wheel", onWheel, { passive: false });
  }
}

export default {
  render({ model, el }) {
    const timeline = new Timeline(model, el);
    const load = () => timeline.load();
    const resized = new ResizeObserver(() => timeline.left.clientWidth !== timeline.widthPx && timeline.redraw());
    model.on("change:shown", load);
    resized.observe(timeline.left);
    return () => {
      model.off("change:shown", load);
      model.off("msg:custom", timeline.questions.hear);
      resized.disconnect();
    };
  },
};
