"""The processes in which the `tavernbench` command runs Python tools and agents. Nothing here is public."""
