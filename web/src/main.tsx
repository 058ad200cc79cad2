import { render } from "preact";

render(<h1>Gillie</h1>, document.getElementById("app")!);
