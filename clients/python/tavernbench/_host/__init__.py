"""The process in which the `tavernbench` command runs a domain's Python tools. Nothing here is public."""
