packages:
  - packages/*
# No dependency needs an install script, and the root `prepare` script is for packing only.
ignoreScripts: true
