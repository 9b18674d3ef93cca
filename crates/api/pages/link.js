const [heading, form, status] = ["h1", "form", "p"].map((name) => document.querySelector(name));
const token = location.hash.slice(1);

async function post(path, body) {
  const response = await fetch(path, { method: "POST", body: JSON.stringify(body) });
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.detail);
  return reply;
}

function showFailure(error) {
  status.textContent = error.message;
}

function showForm(link) {
  heading.textContent = {
    first_operator: "Create the first operator",
    operator: "Become an operator",
    invitation: `Join ${link.account_name} as ${link.role}`,
    password_reset: "Choose a new password",
    signup: `Create ${link.account_name}`,
  }[link.purpose];
  form.email.value = link.email ?? "";
  form.email.readOnly = link.email !== null;
  form.hidden = false;
}

function showDone(user) {
  form.hidden = true;
  status.textContent = `Done. You can now sign in as ${user.email}.`;
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  post("v1/links/redeem", { token, email: form.email.value, password: form.password.value }).then(showDone, showFailure);
});
post("v1/links/inspect", { token }).then(showForm, showFailure);
