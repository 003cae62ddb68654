"""The `threeq` command: one module for each subcommand."""
