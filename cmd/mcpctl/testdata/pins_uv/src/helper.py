version = "VERSION"
