addonsOnly: false
