"""Published systems, each built from its paper. docs/methods.md says where they depart from it."""
