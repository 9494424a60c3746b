// Signing in, within the page: loading another would lose the browser's leave to make sound.

import { act } from "../connection.js";
import { h, redraw } from "../dom.js";
import { failure } from "../parts/common.js";

let refusal = null;

async function onsubmit(event) {
  event.preventDefault();
  const login = Object.fromEntries(new FormData(event.target));
  refusal = await act("login", { ...login, user: login.user.trim() }).catch((error) => error);
  redraw();
}

const field = (label, props) => h("label", label, h("input", { required: true, ...props }));

export const signInPage = () =>
  h(
    "form.card.sign-in",
    { onsubmit, method: "post" },
    h("h1", "Sign in"),
    field("Name", {
      name: "user",
      autocomplete: "username",
      autocapitalize: "none",
      autofocus: true,
    }),
    field("Password", { name: "password", type: "password", autocomplete: "current-password" }),
    failure(refusal),
    h("button.primary", "Sign in"),
  );
