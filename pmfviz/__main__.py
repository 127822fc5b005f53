from pmfviz.cli import main

raise SystemExit(main())
