// Conveniences only: every page works without them.

const PAUSE_MILLISECONDS = 1500; // in scrolling, after which the place is kept
const toast = document.getElementById("toast");

async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    toast.textContent = document.body.dataset.copied;
    setTimeout(() => toast.replaceChildren(), 1500);
  } catch {
    window.prompt("", text); // a page served over plain HTTP has no clipboard
  }
}

for (const button of document.querySelectorAll("[data-copy-from]")) {
  button.hidden = false;
  button.addEventListener("click", () => copy(document.getElementById(button.dataset.copyFrom).textContent));
}

function stored(key, value) {
  try {
    if (value) localStorage.setItem(key, JSON.stringify(value));
    return JSON.parse(localStorage.getItem(key));
  } catch {
    return null; // storage is turned off
  }
}

function setUpReader(article) {
  const { book, at } = article.dataset;
  article.addEventListener("click", ({ target }) => {
    if (target.matches(".ref")) copy(`[@${book}/${target.textContent}] ${location.origin}${at}/${target.textContent}`);
  });
  document.addEventListener("keydown", (event) => {
    const way = { ArrowLeft: "prev", ArrowRight: "next" }[event.key];
    if (way && !event.altKey && !event.metaKey && !event.ctrlKey && !event.shiftKey) {
      document.querySelector(`.turning [rel=${way}]`)?.click();
    }
  });
  keepThePlace(article);
}

// The browser remembers any page that is opened. The stored position is a spoiler guard, so only reading moves it.
function keepThePlace(article) {
  const { book, title, at, store } = article.dataset;
  let { position } = article.dataset;
  const paragraphs = [...article.querySelectorAll("p[id]")];
  const refOf = (paragraph) => paragraph?.lastElementChild.textContent;
  // Following a hit or a citation is looking something up, and does not move the bookmark.
  const opened = `${at}/${refOf(paragraphs.find(({ id }) => `#${id}` === location.hash))}`;
  if (location.hash && ![`${at}/${position}`, stored(`stopped ${book}`)?.href].includes(opened)) return;

  function remember(hasRead) {
    const ref = refOf(paragraphs.find((paragraph) => paragraph.getBoundingClientRect().bottom > 0));
    if (!ref) return;
    if (hasRead && store && ref !== position) {
      position = ref;
      const headers = { "Content-Type": "application/json" };
      // If it fails, the next scroll tries again.
      fetch(store, { method: "PATCH", headers, body: JSON.stringify({ position }), keepalive: true }).catch(() => {});
    }
    stored(`stopped ${book}`, { title, href: `${at}/${ref}`, position });
  }

  let waiting = null;
  function settle() {
    clearTimeout(waiting);
    waiting = null;
    remember(true);
  }
  remember(false);
  addEventListener("scroll", () => {
    clearTimeout(waiting);
    waiting = setTimeout(settle, PAUSE_MILLISECONDS);
  });
  addEventListener("pagehide", () => waiting && settle());
  document.querySelector(".turning [rel=next]")?.addEventListener("click", settle);
}

function offerToResume(link) {
  const stopped = stored(`stopped ${link.dataset.resume}`);
  // A position that was stored from elsewhere since is the later one.
  if (stopped && (stopped.position ?? "") === link.dataset.position) {
    link.href = stopped.href;
    link.textContent = `${link.dataset.label}: ${stopped.title}`;
  }
}

function upload(form, file, progress) {
  return new Promise((resolve) => {
    const request = new XMLHttpRequest(); // fetch does not report an upload's progress
    request.upload.onprogress = ({ loaded, total }) => {
      if (loaded < total) progress.value = loaded / total;
      else progress.removeAttribute("value");
    };
    request.onloadend = () => resolve(request.response);
    request.open("POST", form.action);
    request.responseType = "document";
    const body = new FormData();
    body.append("file", file);
    request.send(body);
  });
}

function setUpImport(form) {
  const working = form.querySelector(".working");
  const results = document.getElementById("results");

  async function importAll(files) {
    working.hidden = false;
    for (const [place, file] of files.entries()) {
      working.querySelector("span").textContent = `${form.dataset.working} ${place + 1}/${files.length}: ${file.name}`;
      const page = await upload(form, file, working.querySelector("progress"));
      results.append(page?.querySelector(".notice") ?? `${file.name}: ${form.dataset.failed}`);
      const books = page?.getElementById("books");
      if (books) document.getElementById("books").replaceWith(books);
    }
    working.hidden = true;
    form.reset();
    results.scrollIntoView({ block: "nearest" });
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    importAll([...form.elements.file.files]);
  });
  for (const name of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(name, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dragging", name === "dragover");
      if (name === "drop") {
        form.scrollIntoView({ block: "nearest" });
        importAll([...event.dataTransfer.files]);
      }
    });
  }
}

// Over plain HTTP a browser ignores the server's Clear-Site-Data, and Back brings a page out of memory.
function leaveOnceSignedOut(form) {
  const signedOutAtOpening = stored("signed out");
  form.addEventListener("submit", () => stored("signed out", Date.now()));
  addEventListener("pageshow", ({ persisted }) => {
    if (persisted && stored("signed out") !== signedOutAtOpening) {
      document.body.replaceChildren();
      location.reload();
    }
  });
}

document.querySelectorAll("#sign-out").forEach(leaveOnceSignedOut);
document.querySelectorAll("article[data-book]").forEach(setUpReader);
document.querySelectorAll("[data-resume]").forEach(offerToResume);
document.querySelectorAll("#import").forEach(setUpImport);
