export default { handlerConfig: 'doubled' }
