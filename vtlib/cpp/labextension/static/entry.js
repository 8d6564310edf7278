// Highlights a %%ascendc cell as C++. It imports nothing, so it needs no build: this is the container that JupyterLab loads.
(() => {
  const CPP = "text/x-c++src";
  const watched = new WeakSet();

  function watchCell(cell, notebook) {
    if (cell.type !== "code" || watched.has(cell)) return;
    watched.add(cell);
    const choose = () => {
      if (/^\s*%%ascendc\b/.test(cell.sharedModel.getSource())) cell.mimeType = CPP;
      else if (cell.mimeType === CPP && notebook.codeMimetype !== CPP) cell.mimeType = notebook.codeMimetype;
    };
    cell.contentChanged.connect(choose);
    // The notebook resets every cell when its kernel starts. Wait until the editor has heard of that.
    cell.mimeTypeChanged.connect(() => setTimeout(choose));
    choose();
  }

  function watchNotebook(panel) {
    const cells = panel?.content?.model?.cells;
    if (!cells || watched.has(cells)) return;
    watched.add(cells);
    const watchAll = () => [...cells].forEach((cell) => watchCell(cell, panel.content));
    cells.changed.connect(watchAll);
    watchAll();
  }

  const plugin = {
    id: "vtlib-ascendc:highlighting",
    autoStart: true,
    activate: ({ shell }) => shell.currentChanged?.connect(() => watchNotebook(shell.currentWidget)),
  };
  (window._JUPYTERLAB ??= {})["vtlib-ascendc"] = {
    init: () => {},
    get: async () => () => ({ __esModule: true, default: plugin }),
  };
})();
