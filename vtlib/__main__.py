"""`python -m vtlib` is the `vtlib` command."""

from vtlib.tools.cli import main

raise SystemExit(main())
