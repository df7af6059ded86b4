import {
  NODE_NAME,
  type KubeNode,
  type Labels,
  type Requirement,
  type Selector,
} from './kubernetes.js';

export function matches(selector: Selector, labels: Labels): boolean {
  return selector.every((requirement) => holds(requirement, labels[requirement.key]));
}

export function matchesNode(selectors: readonly Selector[], { name, labels }: KubeNode): boolean {
  return selectors.some((selector) =>
    selector.every((one) => holds(one, one.key === NODE_NAME ? name : labels[one.key])),
  );
}

function holds({ operator, values }: Requirement, value: string | undefined): boolean {
  if (value === undefined) return operator === 'NotIn' || operator === 'DoesNotExist';
  if (operator === 'Gt') return Number(value) > Number(values[0]);
  if (operator === 'Lt') return Number(value) < Number(values[0]);
  return operator.endsWith('In')
    ? values.includes(value) === (operator === 'In')
    : operator === 'Exists';
}
