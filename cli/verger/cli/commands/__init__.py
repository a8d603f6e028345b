"""One module for each subject. `main.COMMANDS` imports a module only when it is called for."""
