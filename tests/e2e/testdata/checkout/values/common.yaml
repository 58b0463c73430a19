settings: {colour: from-file, tier: from-file, shape: null}
