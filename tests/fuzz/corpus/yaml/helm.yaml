NAME: release
LAST DEPLOYED: today
HOOKS:
MANIFEST:
  ---
  a: 1
NOTES:
prose: [
