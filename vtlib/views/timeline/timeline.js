// The live timeline. Python decides what there is to draw, and sends every word; this draws it and listens.
// Text reaches the page only as text nodes, so a name in a learner's kernel can never become markup.

const RIGHT_PX = 38, TOP_PX = 14, AXIS_PX = 30;
const BAR = 0.6; // of a row's height; arrows cross the rest
const LEAST_US = 0.002;
const PATIENCE_MS = 3000;

function filled(node, { style, ...attributes }, ...children) {
  for (const name in attributes) node.setAttribute(name, attributes[name]);
  Object.assign(node.style, style);
  node.append(...children);
  return node;
}

const element = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, ...children);
const shape = (tag, ...rest) => filled(document.createElementNS("http://www.w3.org/2000/svg", tag), ...rest);
const div = (classes, ...children) => element("div", { class: classes }, ...children);
const text = (classes, x, y, words, look) => shape("text", { class: classes, x, y, ...look }, words);
const line = (classes, x, y1, y2) => shape("line", { class: classes, x1: x, x2: x, y1, y2 });

const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const least = (things, measure) => things.toSorted((a, b) => measure(a) - measure(b))[0];
const middle = (box) => (box.start + box.end) / 2;
const sameBar = (a, b) => a?.key && b?.key && a.row === b.row && String(a.key) === String(b.key);
const ruler = element("canvas").getContext("2d");
const textPx = (words) => ruler.measureText(words).width;

/** Questions to Python. One of each kind is under way at a time, and only the latest waits its turn. */
function questioner(model, onSilence) {
  const underWay = {}, waiting = {};
  const edition = () => model.get("shown").edition;

  function send(message, then) {
    const { question } = message;
    if (underWay[question]) return void (waiting[question] = () => send(message, then));
    underWay[question] = { message, then, timer: setTimeout(onSilence, PATIENCE_MS, true) };
    model.send(message);
  }

  model.on("msg:custom", ({ id, answer, asleep }) => {
    const asked = Object.values(underWay).find(({ message }) => message.id === id);
    if (!asked) return;
    const { question } = asked.message;
    clearTimeout(asked.timer);
    onSilence(asleep);
    delete underWay[question];
    waiting[question]?.();
    delete waiting[question];
    if (answer && asked.message.edition === edition()) asked.then(answer);
  });
  return (question, given, then) => send({ id: Math.random(), question, given, edition: edition() }, then);
}

/** Take these keys, and leave all others to the notebook. */
function onKeys(node, actions) {
  node.onkeydown = (event) => {
    const act = actions[event.key];
    if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    event.stopPropagation();
    act(event);
  };
}

function memoryStrip({ memory, boxes, marks, shares }) {
  const across = ({ start, stop }) => ({ left: `${100 * shares[start]}%`, right: `${100 - 100 * shares[stop]}%` });
  const buffers = boxes.map((box) => {
    const { name, start, stop, holds, doing, fill, ink, level } = box;
    const state = doing ? `${holds} · ${doing}` : holds;
    const style = { ...across(box), top: `${level * 30}px`, background: fill, color: ink };
    const buffer = div("vt-buffer", div("", element("b", {}, name), ` ${start}`), div("", state));
    return filled(buffer, { style, title: `${name} ${start}-${stop - 1}\n${state}` });
  });
  const marked = marks.map((mark) => filled(div("vt-bytes", div("", mark.text)), { style: across(mark) }));
  const height = `${30 * Math.max(...boxes.map((box) => box.level + 1))}px`;
  return div("vt-strip", element("b", {}, memory), element("div", { style: { height } }, ...buffers, ...marked));
}

function sourceLine({ heading, number, text }) {
  if (heading) return div("vt-heading", heading);
  const code = text.trimStart();
  const style = { paddingLeft: `${(text.length - code.length) / 3}ch` }; // the pane is narrow
  const node = div("vt-line", element("i", {}, number), element("code", { style }, code));
  return filled(node, { role: "option", "data-line": number });
}

function render({ model, el }) {
  const toolbar = div("vt-toolbar");
  const silence = filled(div("vt-silence"), { role: "alert", hidden: "" });
  const plot = shape("svg", { class: "vt-plot", tabindex: 0, role: "application" });
  const details = filled(div("vt-details"), { "aria-live": "polite" });
  const source = filled(div("vt-source"), { tabindex: 0, role: "listbox" });
  const memory = div("vt-memory");
  const left = div("vt-left", plot, details);
  const root = div("vt-timeline", toolbar, silence, div("vt-body", left, div("vt-right", source)), memory);
  const cursorLine = shape("line", { class: "vt-cursor", y1: TOP_PX, y2: "100%" });
  const outline = shape("rect", { class: "vt-outline" });
  const ask = questioner(model, (silent) => (silence.hidden = !silent));

  let shown, rows, words, frame; // from Python
  let from, to, cursor, finding, pointed, chosen, chosenLine, told, drag; // from the reader
  let leftPx, plotPx, rowPx, rowMiddles, listing, unscrolled, due; // from the drawing

  /** Start from what Python last laid out. */
  function load() {
    shown = model.get("shown");
    ({ rows, words, frame, cursor, finding, window: [from, to] } = shown);
    pointed = chosen = chosenLine = told = null;
    ruler.font = `11px ${getComputedStyle(document.body).getPropertyValue("--jp-ui-font-family") || "sans-serif"}`;
    leftPx = clamp(Math.max(...rows.map((row) => textPx(row.name))) + 12, 84, 140);
    root.dataset.edition = shown.edition;
    silence.textContent = words.asleep;
    plot.ariaLabel = `${words.plot}. ${words.hint}`;
    source.ariaLabel = words.source;
    drawToolbar();
    drawSource();
    drawMemory(shown.memory);
    drawPlot();
    tell();
  }

  // ---- Places

  const xOf = (us) => leftPx + ((us - from) / (to - from)) * plotPx;
  const halfPx = (row) => (rows[row].height * rowPx * (rows[row].height < 1 || rowPx < 22 ? 0.86 : BAR)) / 2;
  const isVisible = (box) => box?.end >= from && box.start <= to;
  const boxesIn = (row) => frame.boxes.filter((box) => box.row === row && (box.key || box.share !== null));
  const inView = () => ({ from_us: from, to_us: to });

  /** A stretch of time in a row. It is cut to a little more than the window, since pixels can overflow. */
  function rectangle({ row, start, end }, leastPx = 3) {
    const [x, right] = [start, end].map((us) => clamp(xOf(us), leftPx - 4, leftPx + plotPx + 4));
    return { x, y: rowMiddles[row] - halfPx(row), width: Math.max(leastPx, right - x), height: 2 * halfPx(row) };
  }

  /** The time and the row under the pointer, and the bar there. A sliver counts as a few pixels wide. */
  function under({ clientX, clientY }) {
    const corner = plot.getBoundingClientRect();
    const x = clientX - corner.x;
    const away = (row) => Math.abs(rowMiddles[row] + corner.y - clientY);
    const row = least([...rows.keys()], away);
    const gap = (box) => Math.max(xOf(box.start) - x, x - xOf(box.end));
    const near = x >= leftPx && away(row) <= halfPx(row) + 2 ? boxesIn(row).filter((box) => gap(box) < 3) : [];
    return { us: from + clamp((x - leftPx) / plotPx, 0, 1) * (to - from), row, box: least(near, gap) };
  }

  // ---- Drawing

  function drawToolbar() {
    const { title, choices, findings } = shown;
    const focused = [...toolbar.children].indexOf(document.activeElement);
    const button = (onclick, ...rest) => Object.assign(element("button", ...rest), { onclick });
    const named = (title) => ({ title, "aria-label": title });
    const menu = element("select", named(words.cores), ...choices.map(({ label }) => new Option(label)));
    menu.disabled = choices.length < 2;
    menu.onchange = () => ask("cores", { cores: choices[menu.selectedIndex].cores, ...inView() });
    const chips = findings.map(({ kind, colour }, index) =>
      button(
        () => chooseFinding(index + 1),
        { class: "vt-finding", "aria-pressed": finding === index + 1 },
        element("b", { style: { background: colour } }, index + 1),
        kind,
      ),
    );
    toolbar.replaceChildren(
      div("vt-title", title),
      menu,
      button(() => zoom(0.5), named(words.zoomIn), "+"),
      button(() => zoom(2), named(words.zoomOut), "−"),
      button(showWhole, {}, words.whole),
      ...chips,
    );
    toolbar.children[focused]?.focus({ preventScroll: true });
  }

  /** An explorer's source seldom changes, and laying it out again would be half the cost of a move. */
  function drawSource() {
    const latest = JSON.stringify(shown.lines, ["heading", "number", "text"]);
    if (latest !== listing) {
      source.replaceChildren(...shown.lines.map(sourceLine));
      listing = latest;
      unscrolled = true;
    }
    shown.lines.forEach(({ used = false, share = 0 }, index) => {
      const node = source.children[index];
      const percent = share >= 0.005 ? `${Math.round(100 * share)}%` : "";
      node.dataset.share = percent;
      node.title = percent && `${percent} · ${shown.words.share}`;
      node.classList.toggle("vt-used", used);
      node.onclick = () => used && chooseLine(chosenLine === index ? null : index);
    });
  }

  function drawMemory({ title, strips }) {
    memory.replaceChildren(div("vt-quiet", strips.length ? title : ""), ...strips.map(memoryStrip));
  }

  function drawPlot() {
    const { height } = shown;
    plotPx = Math.max(100, (left.clientWidth || 500) - leftPx - RIGHT_PX);
    rowPx = clamp(150 / height, Math.min(21, 236 / height), 32);
    let top = TOP_PX; // each heading moves the rows below it down
    rowMiddles = rows.map(({ y, heading }) => (top += heading ? 8 : 0) + (y + 0.5) * rowPx);
    const bottom = top + height * rowPx;
    const visible = frame.boxes.filter(isVisible);
    const window = { x: leftPx, width: plotPx, height: bottom, viewBox: `${leftPx} 0 ${plotPx} ${bottom}` };
    plot.setAttribute("height", bottom + AXIS_PX);
    plot.replaceChildren(
      ...axis(bottom),
      text("vt-quiet vt-end", leftPx + plotPx + RIGHT_PX - 4, 10, words.busy),
      ...rows.flatMap(rowLabels),
      shape("svg", window, ...visible.flatMap(bar), arrows(), ...marks(), outline, cursorLine),
    );
    Object.assign(root.dataset, { from, to });
    drawCursor();
    if (unscrolled && source.clientHeight) {
      unscrolled = false;
      const lines = (shown.findings[(finding || 1) - 1] ?? visible[0])?.lines;
      source.scrollTop = source.children[lines?.at(-1)]?.offsetTop - 60; // the kernel's line, not its helper's
    }
  }

  function* axis(bottom) {
    const rough = ((to - from) * Math.max(64, textPx(to.toFixed(3)) + 16)) / plotPx;
    const unit = 10 ** Math.floor(Math.log10(rough));
    const step = unit * [1, 2, 5, 10].find((times) => times * unit >= rough);
    yield text("vt-quiet vt-middle", leftPx + plotPx / 2, bottom + 26, words.time);
    for (let us = Math.ceil(from / step) * step; us <= to; us += step) {
      yield line("vt-grid", xOf(us), TOP_PX, bottom + 3);
      yield text("vt-quiet vt-middle", xOf(us), bottom + 13, Number(us.toPrecision(12)));
    }
  }

  function rowLabels({ name, busy, core, heading }, row) {
    const y = rowMiddles[row];
    const labels = heading ? [text("vt-run", 0, y - rowPx / 2 - 2, heading)] : [];
    const label = (x, words) => labels.push(text("vt-end", x, y + 4, words));
    const every = Math.ceil((13 * shown.cores.length) / (rowPx * shown.height));
    if (rowPx >= 11) {
      label(leftPx - 6, name);
      label(leftPx + plotPx + RIGHT_PX - 4, busy);
    } else if (rows[row - 1]?.core !== core && core % every === 0) label(leftPx - 6, shown.cores[core].label);
    return labels;
  }

  function bar(box) {
    const { share, lines, key, fill, ink, names } = box;
    let { x, y, width, height } = rectangle(box, 1);
    if (share !== null) {
      y += height * (1 - share);
      height *= share;
    } else if (width > 5) width -= 1;
    const light = chosenLine === null ? "" : lines.includes(chosenLine) ? "vt-lit" : "vt-dim";
    const classes = `${key ? "vt-bar" : "vt-slice"} ${light}`;
    const body = shape("rect", { class: classes, x, y, width, height, fill, "data-name": names[0] ?? "" });
    const flat = names.find((name) => textPx(name) <= width - 1);
    const name = flat ?? names.find((name) => isNaN(name) && textPx(name) <= height + 1);
    if (!name || height < 10 || width < 8) return body;
    return [body, text(`vt-name ${light} ${flat ? "" : "vt-upright"}`, x + width / 2, y + height / 2, name, { fill: ink })];
  }

  function arrows() {
    const seen = frame.arrows.filter(([start, , end]) => isVisible({ start, end }));
    const strokes = seen.map(([start, fromRow, end, toRow]) => {
      const way = Math.sign(toRow - fromRow);
      const [x1, y1] = [xOf(start), rowMiddles[fromRow] + way * halfPx(fromRow)];
      const [x2, y2] = [xOf(end), rowMiddles[toRow] - way * halfPx(toRow)];
      const angle = Math.atan2(y1 - y2, x1 - x2);
      const barb = (turn) => `M${x2} ${y2}l${5 * Math.cos(angle + turn)} ${5 * Math.sin(angle + turn)}`;
      return `M${x1} ${y1} ${x2} ${y2}${barb(0.5)}${barb(-0.5)}`;
    });
    const roomy = seen.length <= shown.mostArrows && rowPx >= 15;
    return shape("path", { class: "vt-arrows", d: roomy ? strokes.join("") : "" });
  }

  function* marks() {
    const badges = [];
    for (const { row, start_us, end_us, shape: kind, number, colour, words } of shown.marks) {
      const span = { row, start: start_us, end: kind === "stall" ? Infinity : end_us };
      if (!isVisible(span)) continue;
      const place = rectangle(span);
      const state = !finding ? "" : number === finding ? "vt-chosen" : "vt-dim";
      if (kind === "stop") {
        const last = rows.findLastIndex(({ core }) => core === rows[row].core);
        yield line("vt-stop", place.x, place.y, rowMiddles[last] + halfPx(last));
      } else if (kind !== "badge" || number === finding) yield shape("rect", { class: `vt-mark vt-${kind} ${state}`, ...place });
      if (rowPx < 11) continue;
      let x = Math.max(place.x, leftPx);
      yield text("vt-remark", Math.min(x + 16, leftPx + plotPx - textPx(words)), rowMiddles[row] + 4, words);
      if (!number) continue;
      while (badges.some((other) => other.row === row && Math.abs(other.x - x) < 12)) x += 13;
      badges.push({ row, x });
      const square = shape("rect", { x, y: place.y - 9, width: 12, height: 12, fill: colour });
      yield shape("g", { class: `vt-badge ${state}`, "data-finding": number }, square, text("vt-name", x + 6, place.y - 3, number));
    }
  }

  function drawCursor() {
    const box = pointed ?? chosen;
    filled(cursorLine, { x1: xOf(cursor.us), x2: xOf(cursor.us) });
    filled(outline, box ? rectangle(box) : { width: 0 });
  }

  /** The details and the lit lines: of the bar pointed at, or else of whatever was chosen. */
  function tell() {
    const box = pointed ?? chosen;
    const found = shown.findings[finding - 1];
    const { story, waits = [] } = sameBar(box, told?.box) ? told : {};
    if (box?.key && !story) {
      ask("story", { row: box.row, key: box.key }, (answer) => {
        told = { box, ...answer };
        if (sameBar(box, pointed ?? chosen)) tell();
      });
    }
    const [head, ...rest] = story ?? (box ? [box.names[0] ?? words.crowded] : found ? [found.kind, found.text] : []);
    details.replaceChildren(head ? element("code", {}, head) : div("vt-quiet", words.hint), ...rest.map((part) => div("", part)));
    const lit = box?.lines ?? (chosenLine === null ? (found?.lines ?? []) : [chosenLine]);
    source.childNodes.forEach((node, index) => {
      node.classList.toggle("vt-lit", lit.includes(index));
      node.classList.toggle("vt-waits", waits.includes(index));
      node.ariaSelected = index === chosenLine;
    });
    const below = source.children[lit[0]]?.offsetTop - source.scrollTop;
    if (below < 0 || below + 16 > source.clientHeight) source.scrollTop += below - source.clientHeight / 2;
    drawCursor();
  }

  function redraw() {
    cancelAnimationFrame(due);
    due = requestAnimationFrame(drawPlot);
  }

  // ---- What the reader does

  /** Within the run, with a margin for a wait that never ends; and within whatever Python chose to show. */
  function moveTo(start, width = to - from) {
    const { extent: [first, last], window: [opening, closing], halted } = shown;
    const earliest = Math.min(first, opening);
    const latest = Math.max(last + Math.min(last - first, closing - opening) * (halted ? 0.5 : 0.01), closing);
    width = clamp(width, LEAST_US, latest - earliest);
    from = clamp(start, earliest, latest - width);
    to = from + width;
    redraw();
    if (Math.abs(from - frame.from) + Math.abs(to - frame.to) > 0.3 * Math.min(width, frame.to - frame.from)) {
      ask("frame", inView(), (answer) => {
        frame = answer;
        redraw();
      });
    }
  }

  const pan = (screens) => moveTo(from + screens * (to - from));
  const showWhole = () => moveTo(0, Infinity);

  function zoom(factor, about = cursor.us) {
    if (about < from || about > to) about = (from + to) / 2;
    const width = Math.max(LEAST_US, (to - from) * factor);
    moveTo(about - ((about - from) / (to - from)) * width, width);
  }

  function moveCursor(us, row = cursor.row) {
    cursor = { us, row };
    drawCursor();
    ask("memory", { row, at_us: us, finding }, drawMemory);
  }

  function goTo(us, row) {
    if (us < from || us > to) moveTo(us - (to - from) / 2);
    moveCursor(us, row);
  }

  const chooseFinding = (number) => (number === finding ? forget() : ask("finding", { number, ...inView() }));

  function chooseLine(line) {
    chosenLine = line;
    chosen = pointed = null;
    if (line !== null && !frame.boxes.some((box) => box.lines.includes(line) && isVisible(box)))
      ask("line", { line, near_us: (from + to) / 2 }, goTo);
    redraw();
    tell();
  }

  function forget() {
    finding = 0;
    drawToolbar();
    chooseLine(null);
    moveCursor(cursor.us);
  }

  /** To the next bar along the row, or to the nearest in the next row that has any. */
  function step(along, down) {
    const here = [chosen, pointed].find(isVisible);
    const us = here ? middle(here) : clamp(cursor.us, from, to);
    let { row } = here ?? cursor;
    do row += down;
    while (down && row in rows && !boxesIn(row).length);
    const ahead = boxesIn(row).filter((box) => down || (middle(box) - us) * along > 0);
    if (!ahead.length) return pan(along / 2);
    chosen = least(ahead, (box) => Math.abs(middle(box) - us));
    pointed = null;
    goTo(middle(chosen), row);
    tell();
  }

  function stepLine(by) {
    const used = shown.lines.flatMap(({ used }, index) => (used ? index : []));
    chooseLine(used[clamp(used.indexOf(chosenLine) + by, 0, used.length - 1)] ?? null);
  }

  function point(box) {
    if (box === pointed) return;
    pointed = box;
    tell();
  }

  const sideways = (way) => (event) => (event.shiftKey ? pan(way / 4) : step(way, 0));
  onKeys(plot, {
    ArrowLeft: sideways(-1),
    ArrowRight: sideways(1),
    ArrowUp: () => step(0, -1),
    ArrowDown: () => step(0, 1),
    "+": () => zoom(0.5),
    "=": () => zoom(0.5),
    "-": () => zoom(2),
    0: showWhole,
    Home: () => pan(-Infinity),
    End: () => pan(Infinity),
    Escape: forget,
  });
  onKeys(source, { ArrowUp: () => stepLine(-1), ArrowDown: () => stepLine(1), Escape: forget });
  // A button or a menu needs its plain keys too, which in the notebook would edit or select a cell.
  toolbar.onkeydown = (event) => {
    if (/^(Enter|Arrow)/.test(event.key) && !event.shiftKey && !event.ctrlKey) event.stopPropagation();
  };
  root.onmousedown = (event) => event.stopPropagation(); // or the cell takes the focus
  plot.onpointerdown = ({ button, clientX, target, pointerId }) => {
    if (button) return;
    drag = { clientX, from, badge: target.closest(".vt-badge") };
    plot.setPointerCapture(pointerId);
    plot.focus({ preventScroll: true });
  };
  plot.onpointermove = (event) => {
    const movedPx = event.clientX - drag?.clientX;
    if (drag && (drag.moved ||= Math.abs(movedPx) > 3)) return moveTo(drag.from - (movedPx / plotPx) * (to - from));
    const { us, row, box } = under(event);
    moveCursor(us, row);
    point(box);
  };
  plot.onpointerup = (event) => {
    if (!drag || drag.moved) return;
    if (drag.badge) return chooseFinding(Number(drag.badge.dataset.finding));
    const { us, row, box } = under(event);
    chosen = box;
    moveCursor(us, row);
    tell();
  };
  plot.onlostpointercapture = () => (drag = null);
  plot.onpointerleave = () => point(null);
  plot.ondblclick = (event) => {
    event.stopPropagation();
    zoom(0.5, under(event).us);
  };
  plot.onwheel = (event) => {
    // Until the plot is clicked, the wheel scrolls the lesson.
    if (!event.ctrlKey && !event.metaKey && document.activeElement !== plot) return;
    event.preventDefault();
    const [across, down] = [event.deltaX, event.deltaY].map((delta) => delta * (event.deltaMode ? 30 : 1));
    if (event.shiftKey || Math.abs(across) > Math.abs(down)) pan((across || down) / plotPx);
    else zoom(2 ** clamp(down / 200, -1, 1), under(event).us);
  };

  el.append(root);
  load();
  model.on("change:shown", load); // anywidget takes a view's listeners off the model when the view goes
  const resized = new ResizeObserver(redraw);
  resized.observe(left);
  return () => resized.disconnect();
}

export default { render };
