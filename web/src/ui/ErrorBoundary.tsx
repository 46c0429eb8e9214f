import { Component, type ReactNode } from "react";
import { ErrorMessage } from "./States";

/** Keeps a rendering error in one component from blanking the page. */
export class ErrorBoundary extends Component<{ what: string; children: ReactNode }, { failed: boolean }> {
  state = { failed: false };

  static getDerivedStateFromError() {
    return { failed: true };
  }

  render() {
    if (!this.state.failed) return this.props.children;
    return (
      <ErrorMessage retry={() => this.setState({ failed: false })}>
        {this.props.what} could not be shown. Your work is saved.
      </ErrorMessage>
    );
  }
}
