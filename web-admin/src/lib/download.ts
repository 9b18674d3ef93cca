export function saveAs(name: string, content: Blob) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content);
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}

export const saveJson = (name: string, value: unknown) =>
  saveAs(name, new Blob([JSON.stringify(value, null, 2)], { type: "application/json" }));
