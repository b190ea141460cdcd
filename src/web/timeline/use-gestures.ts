import { type DOMAttributes, type RefObject, useEffect, useEffectEvent, useRef, useState } from 'react';
import { clamp, shifted, type Span, timeAt, zoomed } from './scale.js';
import type { View } from './use-view.js';

const LEAST_DRAG_PX = 6;

interface Gestures {
  /** For the element that the span fills. */
  readonly plot: RefObject<HTMLDivElement | null>;
  readonly width: number;
  /** The range that a drag has marked so far. */
  readonly dragged: Span | null;
  readonly handlers: DOMAttributes<HTMLElement>;
}

/** On the lanes, a click moves the instant, a drag or a pinch zooms, and a sideways scroll pans. */
export function useGestures({ span, setSpan, setAt }: View): Gestures {
  const plot = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(600);
  const [drag, setDrag] = useState<{ startX: number; marked: Span | null } | null>(null);

  const timeOf = (clientX: number): number => {
    const left = plot.current?.getBoundingClientRect().left ?? 0;
    return timeAt(span, clamp((clientX - left) / width, 0, 1));
  };
  const onWheel = useEffectEvent((event: WheelEvent) => {
    const { ctrlKey, metaKey, deltaX, deltaY, clientX } = event;
    if (ctrlKey || metaKey) setSpan(zoomed(span, Math.exp(clamp(deltaY, -50, 50) / 100), timeOf(clientX)));
    else if (Math.abs(deltaX) > Math.abs(deltaY)) setSpan(shifted(span, deltaX / width));
    else return;
    event.preventDefault();
  });
  useEffect(() => {
    const element = plot.current as HTMLElement;
    const chart = element.closest<HTMLElement>('.chart');
    const sizes = new ResizeObserver(() => setWidth(element.clientWidth));
    const wheel = (event: WheelEvent): void => onWheel(event);
    sizes.observe(element);
    // React's own wheel listeners are passive, and could not keep the browser from zooming the page.
    chart?.addEventListener('wheel', wheel, { passive: false });
    return () => {
      sizes.disconnect();
      chart?.removeEventListener('wheel', wheel);
    };
  }, []);

  const handlers: DOMAttributes<HTMLElement> = {
    onPointerDown({ target, currentTarget, button, pointerId, clientX }) {
      if (button !== 0 || !(target as Element).closest('.track')) return;
      currentTarget.setPointerCapture(pointerId);
      setDrag({ startX: clientX, marked: null });
    },
    onPointerMove({ clientX }) {
      if (!drag) return;
      const { startX } = drag;
      const marked = { from: timeOf(Math.min(startX, clientX)), until: timeOf(Math.max(startX, clientX)) };
      setDrag({ startX, marked: Math.abs(clientX - startX) < LEAST_DRAG_PX ? null : marked });
    },
    onPointerUp({ clientX }) {
      if (drag?.marked) setSpan(drag.marked);
      else if (drag) setAt(timeOf(clientX));
      setDrag(null);
    },
    onPointerCancel: () => setDrag(null),
  };
  return { plot, width, dragged: drag?.marked ?? null, handlers };
}
