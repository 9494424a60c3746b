// It runs before anything is drawn, so that a reload never flashes white on a dark bridge.
document.documentElement.dataset.palette =
  localStorage.getItem("palette") ??
  (matchMedia("(prefers-color-scheme: dark)").matches ? "dusk" : "day");
