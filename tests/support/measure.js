// Replaces the body by what each frame shows of a page, as JSON.

const all = (query, root) => [...root.querySelectorAll(query)];
const box = element => element.getBoundingClientRect();
const middle = element => (box(element).left + box(element).right) / 2;
const joined = (query, root) => all(query, root).map(line => line.textContent).join("");
const style = element => element.ownerDocument.defaultView.getComputedStyle(element);

function luminance(colour) {
  const [r, g, b] = colour.match(/\d+/g).map(c => ((c / 255 + 0.055) / 1.055) ** 2.4);
  return 0.2126 * r + 0.7152 * g + 0.0722 * b;
}

// The least of any text on any ground, as WCAG counts it.
function contrast(svg) {
  const levels = (query, part) => [...new Set(all(query, svg).map(e => luminance(style(e)[part]) + 0.05))];
  const grounds = levels(".paper, .band, .looping, .broken", "fill"), inks = levels("text, tspan", "color");
  return Math.min(...inks.flatMap(ink => grounds.map(ground => Math.max(ink / ground, ground / ink))));
}

// Texts that leave the picture, or lie on another.
function misplaced(svg) {
  const texts = all("text", svg).map(text => [text.textContent, box(text)]), frame = box(svg);
  const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 3
    && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 3;
  const leaves = a => a.left < frame.left || a.right > frame.right || a.bottom > frame.bottom;
  return texts.filter(([, a]) => leaves(a) || texts.some(([, b]) => a !== b && meet(a, b)))
    .map(([text]) => text);
}

function diagram(svg) {
  const heads = all(".head", svg).map(head =>
    [head.firstChild.textContent, middle(head.querySelector("rect")), style(head).color]);
  return {
    heads: heads.map(([agent, x, colour]) => [agent, Math.round(x / 10), colour]),
    is_narrow: svg.closest(".narrow") !== null,
    scale: box(svg).width / svg.viewBox.baseVal.width,
    contrast: contrast(svg),
    misplaced: misplaced(svg),
    steps: all(".step", svg).map(step => ({
      label: joined(".action", step),
      named: joined(".agents", step),
      changes: joined(".change", step).replaceAll(" ", ""),
      lanes: all("circle", step).map(dot => heads.find(h => Math.abs(h[1] - middle(dot)) < 1)?.[0]),
      looping: all(".loop", svg).some(loop => box(loop).top < box(step).top),
      marked: step.matches(".marked"),
    })),
  };
}

// Whether a link's file is well-formed, and has the size and the texts of the picture above it.
function saved(link) {
  const bytes = Uint8Array.from(atob(link.href.split(",")[1]), c => c.charCodeAt(0));
  const file = new DOMParser().parseFromString(new TextDecoder().decode(bytes), "image/svg+xml");
  const summary = svg => svg.getAttribute("viewBox") + joined("text", svg);
  const is_same = summary(file.documentElement) === summary(link.closest("figure").querySelector("svg"));
  return { name: link.download, is_same: is_same && !file.querySelector("parsererror") };
}

// The lifecycle pictures that show without a click, from the top down.
function charts(page) {
  return all(".scroll", page).filter(frame => frame.checkVisibility()).map(frame => ({
    is_matrix: frame.firstElementChild.matches(".wms-picture"),
    scrolls: frame.scrollWidth > frame.clientWidth,
    says_so: box(frame.previousElementSibling).height > 10,
  }));
}

function facts(page) {
  const unopened = charts(page);
  all("details", page).forEach(details => { details.open = true; });
  return {
    title: page.title,
    charts: unopened,
    foreign: all("script, img, link, iframe, [src]", page).length,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    is_dark: luminance(style(page.querySelector(".wms")).backgroundColor) < 0.5,
    rows: all("tr", page).slice(1).map(row => all("td", row).map(cell => cell.innerText)),
    broken: all("td a", page).filter(a => !page.getElementById(a.hash.slice(1))).length,
    diagrams: all(".wms-picture", page).filter(svg => box(svg).width > 0).map(diagram),
    saved: all("a[download]", page).map(saved),
  };
}

onload = () => {
  const frames = all("iframe", document);
  document.body.textContent = JSON.stringify(frames.map(frame => facts(frame.contentDocument)));
};
