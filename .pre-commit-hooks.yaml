- id: envgate-leaks
  name: envgate leaks
  description: Fails a commit that would add one of your secrets, or a vendor's token
  entry: envgate leaks --staged
  language: node
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit]
  minimum_pre_commit_version: 3.2.0

- id: envgate-leaks-system
  name: envgate leaks
  description: The same, with the envgate that is on your PATH
  entry: envgate leaks --staged
  language: system
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit]
  minimum_pre_commit_version: 3.2.0
