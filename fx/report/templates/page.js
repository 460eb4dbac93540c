// A page holds hundreds of charts, so each is drawn when it is first shown.
function drawShownCharts() {
  for (const source of document.querySelectorAll(".chart > script")) {
    const chart = source.parentElement;
    if (!chart.closest("[hidden]")) {
      const { data, layout } = JSON.parse(source.textContent);
      source.remove();
      Plotly.newPlot(chart, data, layout, { responsive: true, displayModeBar: false });
    }
  }
}

document.addEventListener("change", ({ target }) => {
  const options = target.closest(".choice").querySelectorAll(":scope > div");
  options.forEach((option, index) => (option.hidden = index !== target.selectedIndex));
  drawShownCharts();
});
drawShownCharts();
