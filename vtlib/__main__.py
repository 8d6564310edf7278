"""`python -m vtlib` is the `vtlib` command."""

from vtlib.cli import main

raise SystemExit(main())
