// A file's cells, coloured by role, with a menu of roles on each row and column.
// The file's text only ever enters as textContent.

function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

// The role of a cell, from those of its row and its column.
function roleOf(row, column) {
  const roles = [row.role, column.role];
  return roles.includes("ignored") ? "ignored" : (roles.find((role) => role !== "value") ?? row.role);
}

// With null wherever some were passed over.
function withGaps(lines) {
  return lines.flatMap((line, index) => {
    const placed = { ...line, index };
    return index && line.number > lines[index - 1].number + 1 ? [null, placed] : [placed];
  });
}

export default function ({ data, parentElement, setTriggerValue }) {
  const box = parentElement.querySelector(".grid") ?? add(parentElement, "div", "", "grid");
  const { scrollLeft, scrollTop } = box;
  const table = document.createElement("table");

  function head(parent, side, line) {
    if (!line) return add(parent, "th", side === "row" ? "⋮" : "…", "gap");
    const cell = add(parent, "th", "", line.role);
    cell.title = [line.name, line.reason].filter(Boolean).join(": ");
    const title = side === "row" ? line.number : line.name || `column ${line.number}`;
    add(cell, "span", title);
    const menu = add(cell, "select");
    menu.setAttribute("aria-label", `Role of ${side} ${line.number}`);
    for (const role of data.roles) add(menu, "option", role);
    menu.value = line.role ?? "";
    menu.onchange = () => setTriggerValue("role", { side, number: line.number, role: menu.value });
  }

  const columns = withGaps(data.columns);
  const top = add(add(table, "thead"), "tr");
  add(top, "th");
  for (const column of columns) head(top, "column", column);
  const body = add(table, "tbody");
  for (const row of withGaps(data.rows)) {
    const line = add(body, "tr");
    head(line, "row", row);
    for (const column of row ? columns : []) {
      if (!column) add(line, "td", "…", "gap");
      else {
        const faulty = data.faults.includes(`${row.number} ${column.number}`);
        add(line, "td", data.cells[row.index][column.index], faulty ? "fault" : roleOf(row, column));
      }
    }
  }
  box.replaceChildren(table);
  Object.assign(box, { scrollLeft, scrollTop });
}
