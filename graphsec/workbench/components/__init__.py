"""The UI components that the pages share."""
