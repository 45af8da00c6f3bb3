metadata: {name: signed}
