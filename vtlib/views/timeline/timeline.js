// The live timeline. Python draws each pane, with all text escaped; this puts them in place, and listens.

const LEAST_US = 0.002;
const LEAST_PX = 340; // of the plot
const PATIENCE_MS = 3000;

const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const least = (things, measure) => things.toSorted((a, b) => measure(a) - measure(b))[0];
const linesOf = (node) => node?.dataset.lines.split(" ") ?? [];
const timeOf = (bar) => Number(bar.dataset.us);
const rowOf = (bar) => Number(bar.dataset.row);

/** Questions to Python. One of each kind is under way at a time, and only the latest waits its turn. */
function questioner(model, onSilence) {
  const underWay = {}, waiting = {};

  function send(message, then) {
    const [kind] = message.question;
    if (underWay[kind]) return void (waiting[kind] = () => send(message, then));
    underWay[kind] = { ...message, then, timer: setTimeout(onSilence, PATIENCE_MS, true) };
    model.send(message);
  }

  model.on("msg:custom", ({ id, answer, asleep }) => {
    const asked = Object.values(underWay).find((each) => each.id === id);
    if (!asked) return;
    const [kind] = asked.question;
    clearTimeout(asked.timer);
    onSilence(asleep);
    delete underWay[kind];
    waiting[kind]?.();
    delete waiting[kind];
    if (answer && asked.edition === model.get("shown").edition) asked.then(answer);
  });
  return (question, then) => send({ id: Math.random(), question, edition: model.get("shown").edition }, then);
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

function render({ model, el }) {
  el.innerHTML = model.get("page");
  const all = (selector) => [...el.querySelectorAll(selector)];
  const one = (selector) => el.querySelector(selector);
  const root = el.firstChild;
  const [toolbar, silence, body, memory] = root.children;
  const [plot, details, source] = body.children;
  const ask = questioner(model, (silent) => (silence.hidden = !silent));

  let shown, frame; // from Python
  let from, to, cursor, pointed, chosen, chosenLine, drag; // from the reader

  // ---- Showing

  /** Start from what Python last laid out. */
  function load() {
    shown = model.get("shown");
    ({ cursor, frame: { from, to } } = shown);
    pointed = chosen = chosenLine = null;
    root.dataset.edition = shown.edition;
    const focused = [...toolbar.children].indexOf(document.activeElement);
    const listing = source.textContent;
    toolbar.innerHTML = shown.toolbar;
    source.innerHTML = shown.source;
    memory.innerHTML = shown.memory;
    toolbar.children[focused]?.focus({ preventScroll: true });
    showFrame(shown.frame);
    if (listing !== source.textContent) openSource();
    tell();
  }

  const lineNamed = (id) => one(`[data-id="${id}"]`);

  /** At the first finding, or else the first bar; and at the kernel's line, not its helper's. */
  function openSource() {
    source.scrollTop = lineNamed(linesOf(one("[data-lines]")).at(-1))?.offsetTop - 60;
  }

  function showFrame(answer) {
    frame = answer;
    plot.innerHTML = frame.plot;
    slide();
    light();
  }

  /** Move the frame at hand to the window and the cursor, so that the reader need not wait for the next. */
  function slide() {
    const xOf = (us) => frame.left + ((us - frame.from) / (frame.to - frame.from)) * frame.span;
    Object.assign(one(".vt-window").viewBox.baseVal, { x: xOf(from), width: xOf(to) - xOf(from) });
    one(".vt-cursor").setAttribute("x", xOf(cursor.us));
    Object.assign(root.dataset, { from, to });
  }

  function flag(name, selector, applies) {
    for (const node of all(selector)) node.classList.toggle(name, Boolean(applies(node, node.dataset)));
  }

  function light() {
    const bar = pointed ?? chosen;
    flag("vt-outlined", "[data-us]", (node) => bar && timeOf(node) === timeOf(bar) && rowOf(node) === rowOf(bar));
    flag("vt-lit", ".vt-plot [data-lines]", (node) => linesOf(node).includes(chosenLine));
    flag("vt-chosen", ".vt-plot [data-finding]", (_, { finding }) => Number(finding) === shown.finding);
  }

  function showDetails(told) {
    details.innerHTML = told.details;
    flag("vt-waits", ".vt-line", (_, { id }) => told.waits?.includes(id));
  }

  /** The details and the lit lines: of the bar pointed at, or else of whatever was chosen. */
  function tell() {
    const bar = pointed ?? chosen;
    showDetails(shown);
    if (bar) {
      const { name, core, call } = bar.dataset;
      details.textContent = name;
      ask(["story", Number(core), call], (told) => bar === (pointed ?? chosen) && showDetails(told));
    }
    const lit = chosenLine && !bar ? [chosenLine] : linesOf(bar ?? one("[aria-pressed=true]"));
    flag("vt-lit", ".vt-line", (_, { id }) => lit.includes(id));
    for (const line of source.children) line.ariaSelected = line.dataset.id === chosenLine;
    const below = lineNamed(lit[0])?.offsetTop - source.scrollTop;
    if (below < 0 || below + 16 > source.clientHeight) source.scrollTop += below - source.clientHeight / 2;
    light();
  }

  // ---- What the reader does

  const plotPx = () => Math.max(LEAST_PX, plot.clientWidth);
  const bars = () => all(".vt-bar, .vt-slice");

  function moveTo(start, width = to - from) {
    const [earliest, latest] = shown.limits;
    width = clamp(width, LEAST_US, latest - earliest);
    from = clamp(start, earliest, latest - width);
    to = from + width;
    slide();
    ask(["frame", from, to, plotPx()], showFrame);
  }

  const pan = (screens) => moveTo(from + screens * (to - from));

  function zoom(factor, about = cursor.us) {
    if (about < from || about > to) about = (from + to) / 2;
    const width = Math.max(LEAST_US, (to - from) * factor);
    moveTo(about - ((about - from) / (to - from)) * width, width);
  }

  /** The map of memory follows it, on the core of `bar`. */
  function moveCursor(us, bar) {
    cursor = { us, core: Number(bar?.dataset.core ?? cursor.core) };
    if (us < from || us > to) moveTo(us - (to - from) / 2);
    slide();
    ask(["memory", cursor.core, us], (answer) => (memory.innerHTML = answer));
  }

  const timeUnder = ({ clientX }) =>
    from + clamp((clientX - plot.getBoundingClientRect().x - frame.left) / frame.span, 0, 1) * (to - from);

  /** Move the cursor to the pointer, and return the bar there. A sliver counts as a few pixels wide. */
  function pointAt(event) {
    const gaps = bars().map((bar) => {
      const { left, right, top, bottom } = bar.getBoundingClientRect();
      const down = Math.max(0, top - event.clientY, event.clientY - bottom);
      return { bar, down, px: Math.max(down, left - event.clientX, event.clientX - right) };
    });
    const nearest = least(gaps, ({ px }) => px);
    moveCursor(timeUnder(event), least(gaps, ({ down }) => down)?.bar);
    return nearest?.px < 3 ? nearest.bar : null;
  }

  function point(bar) {
    if (bar === pointed) return;
    pointed = bar;
    tell();
  }

  function choose(bar, line = null) {
    chosen = bar;
    chosenLine = line;
    pointed = null;
    tell();
    if (line && !one(".vt-plot .vt-lit")) ask(["line", line, (from + to) / 2], moveCursor);
  }

  const forget = () => (shown.finding ? ask(["finding", 0]) : choose(null));

  /** To the next bar along the row, or to the nearest in the next row that has any. */
  function step(along, down) {
    const here = chosen ?? pointed ?? bars()[0];
    const us = clamp(chosen ? timeOf(chosen) : cursor.us, from, to);
    const rowsAway = (bar) => rowOf(bar) - rowOf(here);
    const ahead = bars().filter((bar) => (down ? rowsAway(bar) * down > 0 : !rowsAway(bar) && (timeOf(bar) - us) * along > 0));
    if (!ahead.length) return pan(along / 2);
    const row = rowOf(least(ahead, (bar) => rowsAway(bar) * down));
    choose(least(ahead.filter((bar) => rowOf(bar) === row), (bar) => Math.abs(timeOf(bar) - us)), chosenLine);
    moveCursor(timeOf(chosen), chosen);
  }

  function stepLine(by) {
    const used = all(".vt-used").map((line) => line.dataset.id);
    choose(null, used[clamp(used.indexOf(chosenLine) + by, 0, used.length - 1)]);
  }

  const sideways = (way) => (event) => (event.shiftKey ? pan(way / 4) : step(way, 0));
  const keys = {
    ArrowLeft: sideways(-1),
    ArrowRight: sideways(1),
    ArrowUp: () => step(0, -1),
    ArrowDown: () => step(0, 1),
    "+": () => zoom(0.5),
    "=": () => zoom(0.5),
    "-": () => zoom(2),
    0: () => moveTo(0, Infinity),
    Home: () => pan(-Infinity),
    End: () => pan(Infinity),
    Escape: forget,
  };
  onKeys(plot, keys);
  onKeys(source, { ArrowUp: () => stepLine(-1), ArrowDown: () => stepLine(1), Escape: forget });
  // A button or a menu needs its plain keys too, which in the notebook would edit or select a cell.
  toolbar.onkeydown = (event) => {
    if (/^(Enter|Arrow)/.test(event.key) && !event.shiftKey && !event.ctrlKey) event.stopPropagation();
  };
  toolbar.onchange = ({ target }) => ask(["cores", JSON.parse(target.value)]);
  root.onmousedown = (event) => event.stopPropagation(); // or the cell takes the focus
  root.onclick = (event) => {
    const { key, finding, id } = event.target.closest("[data-key], [data-finding], .vt-used")?.dataset ?? {};
    if (key) keys[key]();
    else if (finding) ask(["finding", Number(finding) === shown.finding ? 0 : Number(finding)]);
    else if (id) choose(null, id === chosenLine ? null : id);
    else if (plot.contains(event.target) && !drag?.moved) choose(pointAt(event), chosenLine);
  };
  plot.onpointerdown = ({ clientX }) => (drag = { clientX, from });
  plot.onpointermove = (event) => {
    const movedPx = event.clientX - drag?.clientX;
    if (event.buttons !== 1 || !drag || !(drag.moved ||= Math.abs(movedPx) > 3)) return point(pointAt(event));
    plot.setPointerCapture(event.pointerId);
    moveTo(drag.from - (movedPx / frame.span) * (to - from));
  };
  plot.onpointerleave = () => {
    drag = null;
    point(null);
  };
  plot.ondblclick = (event) => {
    event.stopPropagation();
    zoom(0.5, timeUnder(event));
  };
  plot.onwheel = (event) => {
    // Until the plot is clicked, the wheel scrolls the lesson.
    if (!event.ctrlKey && !event.metaKey && document.activeElement !== plot) return;
    event.preventDefault();
    const [across, down] = [event.deltaX, event.deltaY].map((delta) => delta * (event.deltaMode ? 30 : 1));
    if (event.shiftKey || Math.abs(across) > Math.abs(down)) pan((across || down) / frame.span);
    else zoom(2 ** clamp(down / 200, -1, 1), timeUnder(event));
  };

  load();
  model.on("change:shown", load); // anywidget takes a view's listeners off the model when the view goes
  const resized = new ResizeObserver(() => {
    if (!source.scrollTop) openSource(); // it could not scroll until it was in the page
    if (plot.clientWidth && plotPx() !== frame.width) pan(0);
  });
  resized.observe(plot);
  return () => resized.disconnect();
}

export default { render };
