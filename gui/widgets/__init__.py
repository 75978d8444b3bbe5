"""Controls, dialogs and the theme. They know nothing of gridworlds."""
